package sim

import (
	"net/http"
	"testing"
	"time"
)

func (c client) loggedIn(user, password string) client {
	c.t.Helper()
	session := c.object(loginOperation, "username="+user, "password="+password)
	c.header = http.Header{"Cookie": {"PVEAuthCookie=" + session["ticket"].(string)}}
	c.header.Set(csrfHeader, session[csrfHeader].(string))
	return c
}

func TestTickets(t *testing.T) {
	options := Demo()
	options.Delays.Unauthorized = 40 * time.Millisecond
	c := serve(t, options)
	began := time.Now()
	c.refused(401, "authentication failure", loginOperation, "username="+AdminUser, "password=wrong")
	equal(t, "held back", time.Since(began) >= options.Delays.Unauthorized, true)

	admin := c.loggedIn(AdminUser, AdminPassword)
	admin.ok("PUT "+web+"/config", "onboot=0")
	admin.header.Del(csrfHeader)
	admin.refused(401, "invalid csrf token", "PUT "+web+"/config", "onboot=1")
	c.Advance(ticketLifetime - time.Minute)
	admin.ok("GET /version")
	c.Advance(time.Minute)
	admin.refused(401, authenticationFailed, "GET /version")

	admin = c.loggedIn(AdminUser, AdminPassword)
	c.ExpireTickets()
	admin.refused(401, authenticationFailed, "GET /version")
}

func TestRootsTokenIsNotRoot(t *testing.T) {
	options := Demo()
	options.Access.AddToken("root@pam!all", "secret")
	c := serve(t, options)
	token := c.withToken("root@pam!all", "secret")
	token.refused(500, "only root can set 'args' config", "PUT "+windows+"/config", "args=-x")
	token.refused(400, "Parameter verification failed.", "PUT "+windows+"/config", "cores=1", "skiplock=1")
	token.refused(403, "user != root@pam", "POST /nodes/pve1/execute", "commands=[]")
	c.loggedIn(rootUser, RootPassword).ok("PUT "+windows+"/config", "args=-x", "skiplock=1")
	equal(t, "args", c.Guest(104).Config["args"], "-x")
}

func TestSeparatedTokenHoldsWhatBothAreGranted(t *testing.T) {
	const id = AuditorUser + "!narrow"
	options := Demo()
	options.Access.AddToken(id, "secret").Separated = true
	c := serve(t, options).withToken(id, "secret")
	equal(t, "guests", len(c.rows("GET /cluster/resources", "type=vm")), 0)
	equal(t, "paths", len(c.object("GET /access/permissions")), 0)

	c.Update(func(s *State) { s.Access.Grant("/pool/lab", id, administratorRole) })
	equal(t, "guests", len(c.rows("GET /cluster/resources", "type=vm")), 3)
	c.refused(403, "VM.PowerMgmt", "POST "+runner+"/status/stop")
}

func TestDeeperAndOwnEntriesOutrank(t *testing.T) {
	options := Demo()
	access := &options.Access
	access.AddToken("ops@pve!t1", "secret")
	access.User("ops@pve").Groups = []string{"operators"}
	access.DefineRole("Starter", "VM.PowerMgmt")
	access.Grant("/vms", "@operators", "PVEVMAdmin")
	access.Grant("/vms/100", "@operators", noAccessRole)
	access.Grant("/vms/104", "@operators", noAccessRole)
	access.Grant("/vms/104", "ops@pve", "Starter")
	c := serve(t, options).withToken("ops@pve!t1", "secret")
	c.ok("GET " + runner + "/config")
	c.refused(403, "(/vms/100, VM.Audit)", "GET "+web+"/config")
	c.refused(403, "(/vms/104, VM.Audit)", "GET "+windows+"/config")
	c.task("OK", "POST "+windows+"/status/start")
	c.refused(403, "(/storage/local-lvm, Datastore.AllocateSpace)", "POST "+runner+"/clone", "newid=300")
}

func TestAuditorOn8(t *testing.T) {
	options := Demo()
	options.Version = 8
	c := serve(t, options).withToken(AuditorTokenID, AuditorTokenSecret)
	c.refused(403, "VM.Monitor", "GET "+web+"/agent/network-get-interfaces")
	c.refused(403, "Sys.Modify", "GET /nodes/pve1/apt/update")
	equal(t, "backups", len(c.rows("GET /nodes/pve1/storage/backups/content")), 0)
	equal(t, "log", len(c.rows("GET /cluster/log")), 0)
	equal(t, "history", len(c.rows("GET "+web+"/rrddata", "timeframe=day")), 70)
}
