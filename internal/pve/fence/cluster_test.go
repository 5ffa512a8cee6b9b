package fence_test

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
)

// replies holds, by the path and query of a read, its JSON or its error.
type replies map[string]any

const guestList = "/cluster/resources?type=vm"

// lab has guests for development (1xx), guests in production (2xx) and a template. HA keeps 110 with 200, and 100 with 101.
// The cluster's list has no names or tags, as for guests without statistics, so those must come from the nodes.
var lab = replies{
	"/nodes": `[{"node":"pve3"},{"node":"pve1"},{"node":"pve2"}]`,
	guestList: `[
		{"vmid":100,"type":"qemu","node":"pve1","pool":"lab","hastate":"started"},
		{"vmid":101,"type":"lxc","node":"pve1","pool":"lab/ci","hastate":"started"},
		{"vmid":102,"type":"qemu","node":"pve1","pool":"lab"},
		{"vmid":110,"type":"qemu","node":"pve2","pool":"lab","hastate":"started"},
		{"vmid":200,"type":"qemu","node":"pve2","pool":"live","hastate":"started"},
		{"vmid":201,"type":"lxc","node":"pve2","pool":"live"},
		{"vmid":900,"type":"qemu","node":"pve3"}]`,
	"/nodes/pve1/qemu/100/config":                `{"digest":"d","name":"web-1","tags":"dev;www"}`,
	"/nodes/pve1/lxc/101/config":                 `{"digest":"d","hostname":"web-cache","tags":"dev"}`,
	"/nodes/pve1/qemu/102/config":                `{"digest":"d","tags":"dev"}`,
	"/nodes/pve2/qemu/110/config":                `{"digest":"d","name":"app","tags":"dev"}`,
	"/nodes/pve2/qemu/200/config":                `{"digest":"d","name":"db-1","tags":"prod;sql"}`,
	"/nodes/pve2/lxc/201/config":                 `{"digest":"d","hostname":"mail","tags":"prod"}`,
	"/nodes/pve3/qemu/900/config":                `{"digest":"d","name":"debian","tags":"base","template":1}`,
	"/nodes/pve1/qemu/100/snapshot/new/config":   `{"name":"web-1","tags":"dev"}`,
	"/nodes/pve1/qemu/100/snapshot/older/config": `{"name":"db-0","tags":"prod"}`,
	"/cluster/nextid?vmid=150":                   `"150"`,

	"/access/permissions?path=/vms":           `{"/vms":{"VM.Audit":1}}`,
	"/access/permissions?path=/pool/lab":      `{"/pool/lab":{"Pool.Audit":1,"VM.Audit":1}}`,
	"/access/permissions?path=/pool/live":     `{"/pool/live":{"Pool.Audit":1,"VM.Audit":1}}`,
	"/access/permissions?path=/storage/local": `{"/storage/local":{"Datastore.Allocate":1}}`,
	"/access/permissions?path=/storage/nas":   `{"/storage/nas":{"Datastore.Allocate":0}}`,

	"/cluster/resources?type=storage": `[
		{"storage":"local","node":"pve1","shared":0,"status":"available"},
		{"storage":"local","node":"pve2","shared":0,"status":"available"},
		{"storage":"nas","node":"pve1","shared":1,"status":"unknown"},
		{"storage":"nas","node":"pve2","shared":1,"status":"available"}]`,
	"/nodes/pve1/storage/local/content": `[{"volid":"local:100/vm-100-disk-0.qcow2","vmid":100},{"volid":"local:iso/debian.iso"}]`,
	"/nodes/pve2/storage/local/content": `[{"volid":"local:200/vm-200-disk-0.qcow2","vmid":200}]`,
	"/nodes/pve2/storage/nas/content":   `[{"volid":"nas:101/vm-101-disk-0.raw","vmid":"101"}]`,

	"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/vm/100/new":   `"name: web-1\ntags: dev\n\n[older]\ntags: prod\n"`,
	"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/vm/100/older": `"name: db-0\ntags: prod\n"`,
	"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/vm/100/bare":  `"cores: 1\n\n[older]\ntags: prod\n"`,
	"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/vm/200/new":   `"name: db-1\ntags: prod\n"`,
	"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/ct/101/new":   `"hostname: web-cache\ntags: dev\n"`,
	"/nodes/pve1/vzdump/extractconfig?volume=pbs:backup/ct/101/older": `"hostname: mail\ntags: prod\n"`,

	"/cluster/backup/dev":   `{"id":"dev","vmid":"100,101"}`,
	"/cluster/backup/prod":  `{"id":"prod","pool":"live"}`,
	"/cluster/backup/first": `{"id":"first","all":1,"node":"pve1"}`,

	"/cluster/ha/resources":    `[{"sid":"vm:100","group":"front"},{"sid":"ct:101"},{"sid":"vm:200","group":"back"}]`,
	"/cluster/ha/groups/front": `{"group":"front","nodes":"pve1:2,pve2"}`,
	"/cluster/ha/groups/spare": `{"group":"spare","nodes":"pve1:2,pve3:1"}`,
	"/cluster/ha/rules": `[
		{"rule":"web","type":"resource-affinity","affinity":"positive","resources":"ct:101,vm:100"},
		{"rule":"app","type":"resource-affinity","affinity":"positive","resources":"vm:110,vm:200"},
		{"rule":"apart","type":"resource-affinity","affinity":"negative","resources":"vm:100,vm:200"},
		{"rule":"off","type":"resource-affinity","affinity":"positive","resources":"vm:100,vm:200","disable":1}]`,
	"/cluster/ha/rules/web":      `{"type":"resource-affinity","affinity":"positive","resources":"ct:101,vm:100"}`,
	"/cluster/ha/rules/app":      `{"type":"resource-affinity","affinity":"positive","resources":"vm:110,vm:200"}`,
	"/cluster/ha/rules/web-home": `{"type":"node-affinity","nodes":"pve1:2,pve2","resources":"vm:100"}`,
	"/cluster/ha/rules/app-home": `{"type":"node-affinity","nodes":"pve2","resources":"vm:110"}`,

	"/cluster/firewall/groups":                   `[{"group":"sql"},{"group":"www"}]`,
	"/cluster/firewall/groups/sql":               `[{"type":"in","action":"ACCEPT","source":"+dc/office"}]`,
	"/cluster/firewall/groups/www":               `[{"type":"in","action":"ACCEPT","source":"+dc/guests"}]`,
	"/cluster/firewall/ipset":                    `[{"name":"office"},{"name":"guests"}]`,
	"/cluster/firewall/ipset/office":             `[{"cidr":"dc/desk"}]`,
	"/cluster/firewall/ipset/guests":             `[{"cidr":"dc/lobby"}]`,
	"/nodes/pve2/qemu/200/firewall/rules":        `[{"type":"group","action":"sql"}]`,
	"/nodes/pve2/qemu/200/firewall/ipset":        `[]`,
	"/nodes/pve2/lxc/201/firewall/rules":         `[{"type":"out","action":"ACCEPT","dest":"relay"},{"type":"in","action":"DROP","source":"guest/lobby"}]`,
	"/nodes/pve2/lxc/201/firewall/ipset":         `[{"name":"senders"}]`,
	"/nodes/pve2/lxc/201/firewall/ipset/senders": `[{"cidr":"dc/printer"}]`,
}

var (
	errForbidden = &client.Error{Kind: client.KindForbidden, Status: 403, Message: "Permission check failed"}
	errNodeDown  = &client.Error{Kind: client.KindNodeUnreachable, Status: 595, Message: "No route to host"}
	errMissing   = &client.Error{Kind: client.KindFailed, Status: 500, Message: "does not exist"}
	errIDTaken   = &client.Error{Kind: client.KindBadParams, Status: 400, Message: "VM already exists"}
	errVersion8  = &client.Error{Kind: client.KindNotImplemented, Status: 501, Message: "not implemented"}
)

// call is one tool call behind fences. The tests judge only through its methods.
type call struct {
	// Reader is nil: the fences make only look-ups, which pass every cache.
	gate.Reader
	t       *testing.T
	watch   gate.Watch
	cluster replies

	mu    sync.Mutex
	reads map[string]int
}

// begin takes the two settings as comma lists, and the replies that differ from the lab's.
func begin(t *testing.T, scope, protect string, changes replies) *call {
	t.Helper()
	c := &call{t: t, cluster: maps.Clone(lab), reads: map[string]int{}}
	maps.Copy(c.cluster, changes)
	c.watch = parse(t, scope, protect).Watch(c)
	return c
}

// judge takes a request as "METHOD /path/{name} name=value ...".
func (c *call) judge(request string) error {
	operation, params := parseRequest(c.t, request)
	_, err := c.watch.Judge(c.t.Context(), operation, params, false)
	return err
}

// planStep is judge for a step of a dry run, which counts as done if it passes.
func (c *call) planStep(request string) error {
	operation, params := parseRequest(c.t, request)
	assume, err := c.watch.Judge(c.t.Context(), operation, params, false)
	assume()
	return err
}

func (c *call) guests(ids ...int) map[int]error {
	return c.watch.JudgeEach(c.t.Context(), ids)
}

// nextWrite does what comes before each write that is really sent.
func (c *call) nextWrite() { c.watch.Sending() }

var pathValue = regexp.MustCompile(`{\w+}`)

func (c *call) Lookup(_ context.Context, op gate.Operation) (client.Reply, error) {
	request := op.(gate.Request)
	data, err := c.read(request.Operation, request.Params)
	return client.Reply{Data: data}, err
}

func (c *call) read(operation string, params url.Values) (jsontext.Value, error) {
	if generated.Catalog().Find(operation) == nil || !strings.HasPrefix(operation, "GET ") {
		c.t.Errorf("%s is no read of the API", operation)
	}
	rest := maps.Clone(params)
	key := pathValue.ReplaceAllStringFunc(strings.TrimPrefix(operation, "GET "), func(name string) string {
		name = strings.Trim(name, "{}")
		delete(rest, name)
		return params.Get(name)
	})
	if query, _ := url.QueryUnescape(rest.Encode()); query != "" {
		key += "?" + query
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads[key]++
	switch reply := c.cluster[key].(type) {
	case string:
		return jsontext.Value(reply), nil
	case error:
		return nil, reply
	}
	return nil, fmt.Errorf("%s: %w", key, errMissing)
}

func parse(t *testing.T, scope, protect string) *fence.Fences {
	t.Helper()
	isComma := func(r rune) bool { return r == ',' }
	fences, err := fence.Parse(strings.FieldsFunc(scope, isComma), strings.FieldsFunc(protect, isComma))
	if err != nil {
		t.Fatal(err)
	}
	return fences
}

func parseRequest(t *testing.T, request string) (*catalog.Operation, url.Values) {
	t.Helper()
	words, params := strings.Fields(request), url.Values{}
	operation := generated.Catalog().Find(words[0] + " " + words[1])
	if operation == nil {
		t.Fatalf("%s: no such operation", request)
	}
	for _, pair := range words[2:] {
		name, value, _ := strings.Cut(pair, "=")
		params.Add(name, value)
	}
	return operation, params
}

// expect wants a refusal with these words, or none where they are empty.
func expect(t *testing.T, what string, err error, words string) {
	t.Helper()
	switch {
	case words == "" && err != nil:
		t.Errorf("%s\n\tis refused: %v", what, err)
	case words != "" && (err == nil || !strings.Contains(err.Error(), words)):
		t.Errorf("%s\n\tgives %v\n\twant a refusal with %q", what, err, words)
	}
}
