package sim

func (*State) addBadSettings() {}
