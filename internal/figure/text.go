package figure

import (
	"image/color"
	"math"
	"strconv"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	titleText = textStyle(11, xfont.WeightBold, Ink)
	labelText = textStyle(9, xfont.WeightNormal, Ink)
	smallText = textStyle(7.5, xfont.WeightNormal, Ink)
	noteText  = textStyle(7.5, xfont.WeightNormal, color.Gray{Y: 0x60})
)

func textStyle(size vg.Length, weight xfont.Weight, ink color.Color) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight, Size: size},
		Handler: text.Plain{Fonts: font.DefaultCache},
	}
}

// fit returns s as one printable line, cut short with an ellipsis if it is
// wider than width. All text that comes from a description passes through it.
func fit(style text.Style, s string, width vg.Length) string {
	runes := printable(s)
	if style.Width(string(runes)) <= width {
		return string(runes)
	}
	// Ids often differ only at their ends, so the middle goes.
	for keep := len(runes) - 1; keep > 0; keep -= 1 + keep/32 {
		tail := keep / 3
		if cut := string(runes[:keep-tail]) + "…" + string(runes[len(runes)-tail:]); style.Width(cut) <= width {
			return cut
		}
	}
	return "…"
}

// printable spells out, as Go does, the characters that XML forbids or that
// would move the text around them.
func printable(s string) []rune {
	const longest = 300 // more than fits across a page
	var runes []rune
	for _, r := range s {
		if len(runes) >= longest {
			break
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			runes = append(runes, []rune(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))...)
		} else {
			runes = append(runes, r)
		}
	}
	return runes
}

// write draws a line of text whose capitals are centred on at.Y.
func write(c draw.Canvas, style text.Style, align text.XAlignment, at vg.Point, s string) {
	style.XAlign = align
	drop := style.Font.Size*(1+0.35) - style.FontExtents().Ascent
	sin, cos := math.Sincos(style.Rotation)
	c.FillText(style, at.Add(vg.Point{X: drop * vg.Length(sin), Y: -drop * vg.Length(cos)}), s)
}

// upright returns the style turned to read upwards.
func upright(style text.Style) text.Style {
	style.Rotation = math.Pi / 2
	return style
}
