package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/wasserstat/wasserstat/internal/figure"
)

// namedMeasure is one of a family of measures in a result.
type namedMeasure struct {
	name    string
	measure *Measure
	style   figure.Style // if zero, that of a category
}

func countedName(name string, count int) string {
	return fmt.Sprintf("%s (n = %s)", name, humanize.Comma(int64(count)))
}

// familyFigures compares a few measures: as overlaid densities in 1-D, and
// otherwise as heat maps and as marginal densities.
func (s Space) familyFigures(name, title, caption string, family []namedMeasure, sketchOf func(*Measure) sketch) []figure.Figure {
	describe := func(limit int, sheetOf func([]portrait) figure.Sheet) func() figure.Sheet {
		return func() figure.Sheet {
			var portraits []portrait
			for j, k := range evenly(len(family), limit) {
				portraits = append(portraits, portrait{sketchOf(family[k].measure), family[k].name, cmp.Or(family[k].style, figure.Category(j))})
			}
			sheet := sheetOf(portraits)
			remarkShown(&sheet, len(portraits), len(family), "measures")
			return sheet
		}
	}
	return s.bothViews(name, title, caption, describe(figure.Categories, s.densitySheet), describe(maxMaps, s.gallerySheet))
}

// bothViews returns the views of some measures that suit their space: curves in
// 1-D, maps for pictures, and otherwise maps and then the marginals' curves.
func (s Space) bothViews(name, title, caption string, curves, maps func() figure.Sheet) []figure.Figure {
	switch {
	case len(s.Columns) == 1:
		return []figure.Figure{newFigure(name, title, caption, curves)}
	case s.Image:
		return []figure.Figure{newFigure(name, title, caption, maps)}
	}
	return []figure.Figure{newFigure(name, title, caption, maps), newFigure(name+"_marginals", title+": marginal densities", caption, curves)}
}

// What one figure shows at most of a path of measures.
const (
	maxFanCurves   = 11
	maxStripLength = 7
)

// progressStyle colours a line by how far along a path it is, from 0 to 1.
func progressStyle(share float64) figure.Style {
	// The scale ends in a yellow too pale for a line.
	return figure.Style{Color: figure.Scale{Max: 1.12}.At(share)}
}

// stripSheet draws rows of heat maps, all of one length, under a title each.
func (s Space) stripSheet(titles []string, strips ...[]portrait) figure.Sheet {
	sheet := s.mapSheet(slices.Concat(strips...), len(strips[0]))
	sheet.Rows = titles
	return sheet
}

// pairedSheet sets two families of densities side by side, on the same axes,
// with one row for each column.
func (s Space) pairedSheet(titles [2]string, sides [2][]portrait) figure.Sheet {
	const maxRows = 4
	shown := min(len(s.Columns), maxRows)
	sheet := figure.Sheet{Columns: 2, Aspect: 0.85 - 0.1*float64(shown)}
	for column := range shown {
		w := s.newWindow(append(sketchesOf(sides[0]), sketchesOf(sides[1])...), column)
		for k, side := range sides {
			s.addDensities(&sheet, titles[k], side, w)
		}
		left, right := &sheet.Panels[2*column].Y, &sheet.Panels[2*column+1].Y
		left.Max = max(left.Max, right.Max)
		right.Max, right.Label, titles = left.Max, "", [2]string{}
	}
	remarkShown(&sheet, shown, len(s.Columns), "columns")
	return sheet
}
