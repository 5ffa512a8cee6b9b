package sim

import "time"

// addSecurityLapses plants these:
//
//   - of the group admins, ana has a second factor and ben has none, nor have root and admin; carl is disabled, and still a member
//   - root's token backup has all of root's rights, and never expires
//   - the firewall of web-1 is on, while the cluster's is off
//   - the container sandbox is privileged
func (s *State) addSecurityLapses(time.Time) {
	s.Access.AddGroup("admins", "")
	s.Access.Grant("/", "@admins", administratorRole)
	s.Access.Users = append(s.Access.Users,
		&User{ID: "ana@pve", Groups: []string{"admins"}, Factors: []Factor{{Type: "webauthn"}, {Type: "recovery"}}},
		&User{ID: "ben@pve", Groups: []string{"admins"}},
		&User{ID: "carl@pve", Groups: []string{"admins"}, Disabled: true},
	)
	s.Access.AddToken(rootUser+"!backup", newTokenSecret())
	s.Firewalls.Guest(100).Options = Settings{"enable": "1"}
	delete(s.Guests[202].Config, "unprivileged")
}
