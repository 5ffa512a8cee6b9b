package shape

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestACellNeverBecomesAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		`"=1+1"`: `'=1+1`, `"+1"`: `'+1`, `"- a list"`: `'- a list`, `"@SUM(A1)"`: `'@SUM(A1)`, `"\t\r =1"`: `'=1`, `["=1","2"]`: `'=1 2`,
		`"\"=1"`: `"'""=1"`, `"a;=1"`: `"a,=1"`, `"a; \"=1"`: `"a, ""=1"`, `"a;;=1"`: `"a;,=1"`, `";=1"`: `",=1"`, `"a\n=1"`: `a =1`, `"\u001b[2Jgone"`: `[2Jgone`,
		`-1.5`: `-1.5`, `null`: ``, `true`: `true`, `"db;prod"`: `db;prod`, `"a-b=c"`: `a-b=c`,
	} {
		if got := CSV(jsontext.Value(`{"columns":["id","text"],"rows":[[1,` + cell + `]]}`)); got != "id,text\n1,"+want {
			t.Errorf("%s becomes %q, want the cell %s", cell, got, want)
		}
	}
}

func TestASheetThatIsNotASCIIHasAMark(t *testing.T) {
	if got := CSV(jsontext.Value(`{"columns":["notes"],"rows":[["Büro"],["＝1"]]}`)); got != "\ufeffnotes\nBüro\n'＝1" {
		t.Errorf("got %q", got)
	}
}
