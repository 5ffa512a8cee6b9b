package display

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

var (
	reader = &tool.Definition{Name: "read", Hints: tool.Hints{ReadOnly: true}}
	writer = &tool.Definition{Name: "write"}
)

func resultOf(definition *tool.Definition, data string) *Result {
	return &Result{Tool: definition, Data: gjson.Parse(data), Call: []string{"mcp", "--server=lab", "call"}}
}

func TestEachShape(t *testing.T) {
	for _, test := range []struct {
		tool       *tool.Definition
		data, want string
	}{
		{reader, `[]`, "\n(none)\n"},
		{reader, `null`, "\n(none)\n"},
		{reader, `"text"`, "\ntext\n"},
		{reader, `["one",2,{"a":[3]}]`, "\none\n2\na: 3\n"},
		{reader, `[{"n":9,"t":"  indented"},{"n":10,"t":"TASK OK"}]`, "\n9     indented\n10  TASK OK\n"},
		{reader, `[{"cores":0,"name":"a"},{"lock":"backup","name":"b"}]`, `
name  cores  lock
----  -----  ------
a         0  -
b         -  backup
`},
		{reader, `{"columns":["vmid","ips"],"rows":[[100,["a","b"]],[101,null]],"total":2}`, `
vmid  ips
----  ----
 100  a, b
 101  -

total  2
`},
		{reader, `{"columns":["a"],"rows":[[1,2]]}`, "\ncolumns  a\n\nrows\n  * 1, 2\n"},
		{reader, `{"result":{"name":"tank","children":[{"name":"mirror","children":[{"name":"sda","errors":2}]}]}}`, `
name  tank

children
  name    errors
  ------  ------
  mirror       -
    sda        2
`},
		{reader, `{"content":"a\r\n\n\tb\n","size":"6\n"}`, "\nsize  6\n\ncontent\n  a\n\n      b\n"},
		{reader, `{"status":"ok","findings":[]}`, "\nStatus: OK\n\nNo findings.\n"},
		{reader, `{"status":"unknown","findings":[],"unchecked":["disks"]}`, "\nStatus: UNKNOWN\n\nunchecked\n  * disks\n"},
		{reader, `{"status":"warning","findings":[{"cluster":"lab","severity":"info","check":"c","subject":"s","evidence":"e","next":"n","gib":2}],"ignored":1}`, `
Status: WARNING

INFO      c: s
          e
          Next: n
          cluster: lab
          gib: 2 GiB

ignored  1
`},
		{writer, `{"state":"done","before":{"cores":"2"},"after":{"cores":"4","name":"x"},"undo":{"cores":2,"delete":["name"]},"warnings":["careful"]}`, `
state  done

setting  before  after
-------  ------  -----
name     -       x
cores    2       4

warnings
  * careful

To undo it:
  mcp --server=lab call write cores=2 delete='["name"]'
`},
		{writer, `{"state":"in_progress","continue":{"on":true},"put_back":[{"tool":"move","arguments":{"vmid":"1"},"left":"then"}]}`, `
state  in_progress

The job has not ended. To continue it:
  mcp --server=lab call write on=true

To put back each guest:
  # left then
  mcp --server=lab call move vmid=1
`},
		// What a cluster answers to a read is never offered as a command.
		{reader, `{"undo":{"vmid":"1"}}`, "\nundo\n  vmid  1\n"},
	} {
		page := terminal.Screen{Width: 80}.NewPage()
		if resultOf(test.tool, test.data).Show(page); page.String() != test.want[1:] {
			t.Errorf("%s: got\n%swant%s", test.data, page, test.want)
		}
	}
}

func TestAUnitIsGivenOnlyWhereItIsCertain(t *testing.T) {
	for _, test := range []struct{ tool, field, value, want string }{
		{"list_backups", "size", "1048575", "1.0 MiB"},
		{"list_backups", "size", `"1023"`, "1023 B"},
		{"list_ceph_pools", "size", "3", "3"},
		{"get_node_disks", "size", "-1", "-1"},
		{"get_node_disks", "size", `"NaN"`, "NaN"},
		{"get_node_disks", "size", "99999999999999999999", "99999999999999999999"},
		{"get_vm_status", "netin", "2048", "2.0 KiB"},
		{"node_stats", "netin", "2048", "2.0 KiB/s"},
		{"get_vm_status", "cpu", "0.5", "50.0%"},
		{"get_vm_config", "cpu", `"486"`, "486"},
		{"get_vm_config", "memory", `"4096"`, "4096 MiB"},
		{"get_vm_config", "memory", `"current=4096"`, "current=4096"},
		{"get_container_status", "swap", "512", "512 B"},
		{"get_container_config", "swap", "512", "512 MiB"},
		{"list_vms", "uptime", "90061", "1d 1h"},
		{"list_vms", "uptime", "0", "0s"},
		{"list_users", "expire", "0", "never"},
		{"list_backups", "ctime", "0", "0"},
		{"list_backups", "ctime", "1700000000", time.Unix(1700000000, 0).Format(time.DateTime + " MST")},
		{"list_pbs_snapshots", "backup-time", "1700000000", "1700000000"},
		{"check_capacity", "free_gib", "1.5", "1.5 GiB"},
		{"check_capacity", "gib_per_day", "40", "40"},
		{"get_inventory", "backup_age_days", `"never"`, "never"},
		{"read_api", "size", "2048", "2048"},
		{"read_api", "free_gib", "2", "2"},
		{"read_api", "id", "9007199254740993", "9007199254740993"},
	} {
		units := unitsOf(&tool.Definition{Name: test.tool, Generic: test.tool == "read_api"})
		if got := units.word(test.field, gjson.Parse(test.value)); got != test.want {
			t.Errorf("%s of %s: %s is shown as %s, want %s", test.field, test.tool, test.value, got, test.want)
		}
	}
}

func TestOnlyWhatHasEndedWellIsGreen(t *testing.T) {
	for field, want := range map[string]terminal.Style{
		"state=running": terminal.Plain, "state=accepted": terminal.Notable, "state=succeeded": terminal.Good, "status=running": terminal.Good,
		"status=unknown": terminal.Doubtful, "severity=critical": terminal.Bad, "verdict=none": terminal.Bad, "result=failed: job errors": terminal.Bad,
		"name=ok": terminal.Plain,
	} {
		if name, word, _ := strings.Cut(field, "="); styleOf(name, word) != want {
			t.Errorf("%s has style %d, want %d", field, styleOf(name, word), want)
		}
	}
}

func TestCSVOfEachShape(t *testing.T) {
	paged := &tool.Definition{Shape: shape.Spec{Within: "guests"}}
	for _, test := range []struct {
		tool               *tool.Definition
		data, sheet, aside string
	}{
		{reader, `[{"vmid":1,"size":-2048,"ok":true,"v":{"state":"ok"}},{"vmid":2,"tags":["a","b"]}]`, "vmid,tags,size,ok,v.state\n1,,-2048,true,ok\n2,a b,,,\n", ""},
		{reader, `["a line"]`, "value\na line\n", ""},
		{reader, `[]`, "", "The result has no rows.\n"},
		{reader, `{"columns":["a"],"rows":[],"total":0}`, "a\n", "Not in the CSV:\n  total  0\nThe result has no rows.\n"},
		{reader, `{"status":"warning","findings":[{"check":"c"}],"unchecked":["x"]}`, "check\nc\n", "Not in the CSV:\n  status  warning\n\n  unchecked\n    * x\n"},
		{paged, `{"quorate":true,"guests":[{"vmid":1}]}`, "vmid\n1\n", "Not in the CSV:\n  quorate  true\n"},
		{writer, `{"state":"done","undo":{"cores":2},"moves":[{"vmid":1}]}`, "field,value\nstate,done\nundo.cores,2\nmoves.1.vmid,1\n", ""},
		{reader, `[{"=a":"=1+1","b":["@x"],"c":[{"k":"x;=1"}],"d":{"e":"\t-1"},"f":"a\u001b\u202eb"}]`,
			"\ufeff'=a,b,c,d.e,f\n" + `'=1+1,'@x,"[{""k"":""x,=1""}]",'-1,a \u202eb` + "\n", ""},
		{reader, `{"columns":["a"],"rows":[[{"k":";+1"}]]}`, "a\n" + `"{""k"":"",+1""}"` + "\n", ""},
	} {
		aside := terminal.Screen{}.NewPage()
		if sheet := resultOf(test.tool, test.data).CSV(aside); sheet != test.sheet || aside.String() != test.aside {
			t.Errorf("%s: got %q and %q, want %q and %q", test.data, sheet, aside, test.sheet, test.aside)
		}
	}
}

func TestANoteIsWorded(t *testing.T) {
	for note, want := range map[string]string{
		``:                                       "",
		`{"shown":2,"total":9,"next_offset":4}`:  "This page shows 2 of 9; offset=4 gives the next.\n",
		`{"shown":2,"next_offset":2}`:            "This page shows 2; offset=2 gives the next.\n",
		`{"shown":0,"total":9}`:                  "This page shows 0 of 9.\n",
		`{"thinned_to_every":3,"clipped":["a"]}`: "Each row stands for 3 samples.\nCut short: a\n",
		`{"unchecked":["a","b"],"hint":"c","new":"d"}`: "Not checked: a\nNot checked: b\nNote: c\nnew: d\n",
	} {
		page := terminal.Screen{}.NewPage()
		if ShowNote(page, note); page.String() != want {
			t.Errorf("%s: got %q", note, page)
		}
	}
}
