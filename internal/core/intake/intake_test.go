package intake

import (
	"errors"
	"strings"
	"testing"
)

func ones(count int) string { return "[" + strings.Repeat("1,", count-1) + "1]" }

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func TestMeasure(t *testing.T) {
	for text, want := range map[string]struct {
		messages int
		err      error
	}{
		`{"a":[1,2,3],"a":"` + "\xff" + `"}`: {1, nil},
		`[]`:                                 {0, nil},
		` [{"a":[1,2,3]},[4,5]] `:            {2, nil},
		ones(MaxValues - 1):                  {MaxValues - 1, nil},
		ones(MaxValues):                      {0, ErrTooManyValues},
		nested(MaxDepth):                     {1, nil},
		nested(MaxDepth + 1):                 {0, ErrTooDeep},
		``:                                   {0, ErrNotJSON},
		`{"a":`:                              {0, ErrNotJSON},
		`{}{}`:                               {0, ErrNotJSON},
	} {
		size, err := Measure([]byte(text))
		if size.Messages != want.messages || !errors.Is(err, want.err) || size.Cost > MostCost(len(text)) {
			t.Errorf("%.40s, of %d bytes: %+v, %v", text, len(text), size, err)
		}
	}
}

func TestAListCostsAsMuchInAString(t *testing.T) {
	plain, _ := Measure([]byte(ones(10_000)))
	quoted, _ := Measure([]byte(`"` + ones(10_000) + `"`))
	if plain.Cost <= freeCost || quoted.Cost < plain.Cost*9/10 {
		t.Errorf("it costs %d, and %d in a string", plain.Cost, quoted.Cost)
	}
}

func TestLargeMessagesTakeTurnsAndOrdinaryOnesPass(t *testing.T) {
	budget := NewBudget()
	fits := func(cost int64) bool {
		claim, ok := budget.Take(t.Context(), cost, 0)
		claim.Release()
		return ok
	}
	ordinary, err := Measure([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"stop_vm","arguments":{"vmid":100,"wait":true},` +
		`"_meta":{"progressToken":1,"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{},"url":{}},"roots":{}}}}}`))
	largest, ok := budget.Take(t.Context(), MostCost(1<<30), 0)
	if err != nil || !ok || fits(freeCost+1) || !fits(ordinary.Cost) {
		t.Fatalf("the largest message must be served, and keep out only large ones: %v", err)
	}
	if largest.Shrink(BudgetBytes / 2); !fits(BudgetBytes/2) || fits(BudgetBytes/2+1) {
		t.Error("shrinking by half did not free half")
	}
	largest.Release()
	if largest.Release(); !fits(BudgetBytes) {
		t.Error("room is still held")
	}
}
