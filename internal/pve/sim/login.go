package sim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	rootUser             = "root@pam"
	loginOperation       = "POST /access/ticket"
	csrfHeader           = "CSRFPreventionToken"
	authenticationFailed = "Authentication failed!"
	ticketLifetime       = 2 * time.Hour
	// secondFactorSubject stands in a half ticket where a whole one names the user.
	secondFactorSubject = `!tfa!{"totp"%3Atrue}`
)

// caller is who a request's credentials proved. It is zero where none are needed.
type caller struct {
	// id is user@realm or user@realm!token.
	id    string
	user  *User
	token *Token
}

func (c caller) isRoot() bool { return c.id == rootUser }

// ExpireTickets voids every ticket that has been given out.
func (s *Sim) ExpireTickets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ticketEpoch++
}

func (s *Sim) authenticate(r *http.Request) (caller, error) {
	authorization := r.Header.Get("Authorization")
	for _, header := range []string{r.Header.Get("Cookie"), authorization} {
		if ticket := credential(header, "PVEAuthCookie"); ticket != "" {
			return s.ticketCaller(ticket, r)
		}
	}
	if token := credential(authorization, "PVEAPIToken"); token != "" {
		return s.tokenCaller(token)
	}
	return caller{}, unauthorized("No ticket")
}

// credential reads "name=value" or "name value" from a header.
func credential(header, name string) string {
	for part := range strings.SplitSeq(header, ";") {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(part), name); ok && strings.IndexAny(rest, "= ") == 0 {
			return unescape(rest[1:])
		}
	}
	return ""
}

func (s *Sim) tokenCaller(value string) (caller, error) {
	id, secret, _ := strings.Cut(value, "=")
	who, ok := s.state.Access.subject(id)
	if !ok || who.token == nil || who.token.Secret != secret || !s.active(who.user) || s.expired(who.token.Expires) {
		return caller{}, unauthorized(authenticationFailed)
	}
	return who, nil
}

func (s *Sim) ticketCaller(ticket string, r *http.Request) (caller, error) {
	id, _, _ := strings.Cut(strings.TrimPrefix(ticket, "PVE:"), ":")
	user := s.state.Access.User(id)
	if !s.active(user) || !s.validTicket(ticket, id, id) {
		return caller{}, unauthorized(authenticationFailed)
	}
	if r.Method != http.MethodGet {
		token := r.Header.Get(csrfHeader)
		if stamp, _, _ := strings.Cut(token, ":"); !s.fresh(stamp) || token != s.csrfToken(id, stamp) {
			return caller{}, unauthorized("Permission denied - invalid csrf token")
		}
	}
	return caller{id: id, user: user}, nil
}

func (s *Sim) active(u *User) bool { return u != nil && !u.Disabled && !s.expired(u.Expires) }

func (s *Sim) expired(at time.Time) bool { return !at.IsZero() && at.Before(s.now) }

func (s *Sim) sign(parts ...string) string {
	mac := hmac.New(sha256.New, s.signingKey)
	_, _ = fmt.Fprint(mac, s.ticketEpoch, parts)
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (s *Sim) ticket(subject, user, stamp string) string {
	return "PVE:" + subject + ":" + stamp + "::" + s.sign("ticket", subject, user, stamp)
}

func (s *Sim) csrfToken(user, stamp string) string {
	return stamp + ":" + strings.TrimRight(s.sign("csrf", user, stamp), "=")
}

func (s *Sim) validTicket(ticket, subject, user string) bool {
	stamp, _, _ := strings.Cut(strings.TrimPrefix(ticket, "PVE:"+subject+":"), ":")
	return s.fresh(stamp) && ticket == s.ticket(subject, user, stamp)
}

func (s *Sim) fresh(stamp string) bool {
	seconds, err := strconv.ParseInt(stamp, 16, 64)
	return err == nil && s.now.Sub(time.Unix(seconds, 0)) < ticketLifetime
}

func login(c *call) (any, error) {
	id, password := c.text("username"), c.text("password")
	if c.has("realm") && !strings.Contains(id, "@") {
		id += "@" + c.text("realm")
	}
	refusal := &apiError{status: http.StatusUnauthorized, message: "authentication failure\n"}
	user := c.state.Access.User(id)
	subject := id
	switch {
	case !c.active(user):
		return nil, refusal
	case c.has("tfa-challenge"):
		if !c.validTicket(c.text("tfa-challenge"), secondFactorSubject, id) || password != "totp:"+user.TOTP {
			return nil, refusal
		}
	case c.validTicket(password, id, id):
	case password == "" || password != user.Password:
		return nil, refusal
	case user.TOTP != "":
		subject = secondFactorSubject
	}

	stamp := fmt.Sprintf("%08X", c.now.Unix())
	data := object{"username": id, "ticket": c.ticket(subject, id, stamp), csrfHeader: c.csrfToken(id, stamp)}
	setIf(data, "clustername", c.state.ClusterName)
	if subject == id {
		data["cap"] = c.capabilities(caller{id: id, user: user})
	} else {
		data["NeedTFA"] = 1
	}
	return data, nil
}

// capabilities sums up a user's privileges by section of the web interface.
func (s *Sim) capabilities(who caller) object {
	families := map[string][]string{
		"access": {"User", "Group", "Permissions"}, "dc": {"Sys", "SDN"}, "mapping": {"Mapping", "Permissions"},
		"nodes": {"Sys", "Permissions"}, "sdn": {"SDN", "Permissions"}, "storage": {"Datastore", "Permissions"}, "vms": {"VM", "Permissions"},
	}
	sections := object{}
	for section, wanted := range families {
		path, held := either(section == "dc", "/", "/"+section), object{}
		for privilege := range s.privilegesOn(who, path) {
			family, _, _ := strings.Cut(privilege, ".")
			beyondDatacenter := section == "dc" && family == "Sys" && privilege != "Sys.Audit" && privilege != "Sys.Modify"
			if slices.Contains(wanted, family) && !beyondDatacenter {
				held[privilege] = 1
			}
		}
		sections[section] = held
	}
	return sections
}
