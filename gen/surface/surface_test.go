package surface

import (
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestFormat1IsReadWithoutLoss(t *testing.T) {
	content, err := os.ReadFile("testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Parse(content)
	if err != nil {
		t.Fatal(err)
	}
	written, err := s.Marshal()
	if diff := cmp.Diff(string(content), string(written)); err != nil || diff != "" {
		t.Errorf("%v, -read +written:\n%s", err, diff)
	}
}

func TestParametersAreFlattenedAndSharedBetweenVersions(t *testing.T) {
	disk := &apispec.Schema{Type: "array", Optional: true, Items: &apispec.Schema{Type: "string", Keys: map[string]*apispec.Schema{
		"file": {Type: "string"}, "volume": {Alias: "file"},
	}}}
	got := operationOf(&catalog.Operation{Versions: []catalog.Version{
		{Majors: []int{9}, Schema: &apispec.Operation{OpenParams: true, Params: map[string]*apispec.Schema{
			"disk":  disk,
			"mode":  {Enum: []string{"a", "b"}},
			"only":  {TypeParam: "mode", ForTypes: []string{"a"}},
			"ports": {TypeParam: "mode", Variants: []*apispec.Schema{{Type: "integer", Optional: true, ForTypes: []string{"b"}}}},
		}}},
		{Majors: []int{8}, Schema: &apispec.Operation{Params: map[string]*apispec.Schema{"disk": disk, "mode": {Enum: []string{"a"}}}}},
	}})
	in8, in9 := []int{8}, []int{9}
	want := map[string][]Form{
		"*":           {{PVE: in9}},
		"disk":        {{Input: Input{Type: "array of string"}}},
		"disk.file":   {{Input: Input{Type: "string", Required: true}}},
		"disk.volume": {{Input: Input{Sets: "file"}}},
		"mode":        {{in8, Input{Required: true, Enum: []string{"a"}}}, {in9, Input{Required: true, Enum: []string{"a", "b"}}}},
		"only":        {{PVE: in9}},
		"only/a":      {{in9, Input{Required: true}}},
		"ports":       {{PVE: in9}},
		"ports/b":     {{in9, Input{Type: "integer"}}},
	}
	if diff := cmp.Diff(want, got.Params); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAToolRecordsWhatItSends(t *testing.T) {
	disks := &model.Argument{Name: "local_disks", Domain: model.Domain{Type: model.Boolean}, Default: true}
	got := toolOf(&model.Tool{
		Arguments: []*model.Argument{disks},
		Bindings:  []model.Binding{{Param: "with-local-disks", Argument: disks}, {Param: "force", Fixed: false}},
	})
	want := Input{Type: "boolean", Default: "1", Sets: "with-local-disks"}
	if !cmp.Equal(got.Arguments["local_disks"], want) || got.Fixed["force"] != "0" || got.Confirm != ConfirmDestructive {
		t.Errorf("got %+v", got)
	}
}

func TestEachSecretHasAnEntryOfItsOwn(t *testing.T) {
	got := secretsOf(&catalog.Secrets{Fields: []string{"password"}, Places: []catalog.SecretPlace{
		{Operations: []string{"PUT /a"}, Reply: []catalog.SecretField{"proxy|hook:url"}, Request: []catalog.SecretField{"key"}},
	}})
	if diff := cmp.Diff([]string{"PUT /a reply hook:url", "PUT /a reply proxy:url", "PUT /a request key", "password"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// A rule of redaction that the surface does not record could be dropped unseen.
func TestEveryKeyOfTheSecretsFileIsRecorded(t *testing.T) {
	if secrets, place := reflect.TypeFor[catalog.Secrets](), reflect.TypeFor[catalog.SecretPlace](); secrets.NumField() != 3 || place.NumField() != 3 {
		t.Error("the format of the secrets has changed; make secretsOf record it, then update this test")
	}
}
