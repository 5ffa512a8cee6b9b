package sim

import "time"

func (*State) addLateUpdates(time.Time) {}
