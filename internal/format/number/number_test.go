package number

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

type fataler interface{ Fatalf(string, ...any) }

func agreesWithStrconv(t fataler, text string) {
	want, err := strconv.ParseFloat(text, 64)
	valid := err == nil && decimal.MatchString(text)
	for mark, spelled := range map[byte]string{'.': text, ',': strings.NewReplacer(".", ",", ",", ".").Replace(text)} {
		if got, ok := Parse([]byte(spelled), mark); ok != valid || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q: got %v, %v; want %v, %v", spelled, got, ok, want, valid)
		}
	}
}

func TestParseRoundsAsStrconvDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		agreesWithStrconv(t, rapid.StringMatching(`[-+]?[0-9]{0,21}\.?[0-9]{0,21}(e-?[0-9]{1,3})?`).Draw(t, "text"))
		x := rapid.Float64().Draw(t, "x")
		if back, ok := Parse(Append(nil, x), '.'); !ok || back != x {
			t.Fatalf("%v came back as %v", x, back)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "-0", "1.", ".5", ".", "1e", "1e22", "1e23", "9007199254740993", "1e999", "1e-0000001", "nan", "0x10", "1_0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { agreesWithStrconv(t, text) })
}
