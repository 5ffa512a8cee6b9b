package sim

import "time"

func (*State) addSecurityLapses(time.Time) {}
