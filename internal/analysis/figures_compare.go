package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

const permutationCaption = "The statistic when the labels are shuffled, and as observed. The p-value is the share at or beyond the line."

// Figures implements Illustrated.
func (r *CompareResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	groups, names := make([]namedMeasure, len(r.Groups)), make([]string, len(r.Groups))
	for k := range r.Groups {
		group := &r.Groups[k]
		groups[k], names[k] = namedMeasure{name: countedName(group.Name, group.Count), measure: &group.Barycenter}, group.Name
	}
	return append(r.familyFigures("groups", "Barycenters by "+r.Params.GroupBy, "The barycenter of each group.", groups, r.Params.sketch),
		newFigure("spread", "Spread within groups", "Each measure's distance from its group's barycenter; a line marks the root mean square.",
			func() figure.Sheet {
				return r.spreadSheet(figure.Axis{Label: r.Params.GroupBy, Names: names}, r.Assignments, r.Distances)
			}),
		newFigure("permutations", "Permutation tests", permutationCaption, func() figure.Sheet {
			return permutationSheet(r.panel("joint"), r.Location.panel("location"), r.Spread.panel("spread"))
		})), nil
}

// spreadSheet draws the measures' distances from their groups' centres, in a column for each group.
func (r Roster) spreadSheet(groups figure.Axis, assignments []int, distances []float64) figure.Sheet {
	const halfWidth = 0.3
	points := figure.Points{Y: distances}
	members, farthest := make([][]float64, len(groups.Names)), make([]int, len(groups.Names))
	for i, k := range assignments {
		if members[k] == nil || distances[i] > distances[farthest[k]] {
			farthest[k] = i
		}
		points.X = append(points.X, float64(k)+halfWidth*(2*scatter(len(members[k]))-1))
		points.Styles, members[k] = append(points.Styles, figure.Category(k)), append(members[k], distances[i])
	}
	var levels []figure.Layer
	for k, own := range members {
		if own == nil {
			continue
		}
		points.Names = append(points.Names, figure.Name{Point: farthest[k], Text: r.IDs[farthest[k]]})
		level := floats.Norm(own, 2) / math.Sqrt(float64(len(own)))
		levels = append(levels, figure.Line{X: []float64{float64(k) - halfWidth, float64(k) + halfWidth}, Y: []float64{level, level}, Style: figure.Style{Color: figure.Ink}})
	}
	layers := append([]figure.Layer{points}, levels...)
	return figure.Sheet{
		Panels: []figure.Panel{{X: groups, Y: figure.Axis{Label: "distance from the barycenter", FromZero: true}, Layers: layers}},
		Legend: figure.Legend{Entries: []figure.Entry{{Label: "root mean square", Style: figure.Style{Color: figure.Ink}}}},
	}
}

var (
	permutedStyle = figure.Style{Color: figure.Muted}.Faded(0.7)
	observedStyle = figure.Style{Color: figure.Category(1).Color, Width: 1.8}
)

func permutationSheet(panels ...figure.Panel) figure.Sheet {
	return figure.Sheet{Panels: panels, Legend: figure.Legend{Entries: []figure.Entry{
		{Label: "permuted", Style: permutedStyle, Mark: figure.AreaMark}, {Label: "observed", Style: observedStyle},
	}}}
}

// panel draws a histogram of the permuted statistics, and a line at the observed one.
func (t PermutationTest) panel(name string) figure.Panel {
	const bins = 40
	// The far tail of the permutations would squeeze the rest into one bin.
	values := quantile.Sorted(t.Permuted)
	lo, hi := min(0, t.Statistic), t.Statistic
	if len(values) > 0 {
		lo, hi = min(lo, values[0]), max(hi, values[len(values)*99/100])
	}
	width := cmp.Or(hi-lo, 1) / bins
	counts := make([]float64, bins)
	for _, value := range values {
		if value <= hi {
			counts[min(int((value-lo)/width), bins-1)]++
		}
	}
	observed := figure.Line{X: []float64{t.Statistic, t.Statistic}, Y: []float64{0, slices.Max(counts)}, Style: observedStyle}
	return figure.Panel{
		Title: fmt.Sprintf("%s: p = %.2g", name, t.PValue),
		X:     figure.Axis{Label: "statistic"}, Y: figure.Axis{Label: "permutations", FromZero: true},
		Layers: []figure.Layer{stepsLayer(lo, width, counts, permutedStyle), observed},
	}
}
