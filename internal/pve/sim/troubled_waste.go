package sim

import "time"

func (*State) addWaste(time.Time) {}
