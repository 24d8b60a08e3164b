package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
)

var distanceTitles = map[string]string{
	"w2":         "Wasserstein distance",
	"divergence": "Sinkhorn divergence",
	"sliced_w2":  "Sliced Wasserstein distance",
}

// Figures implements Illustrated.
func (r *DistancesResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	if r.Plan != nil {
		from, to := r.IDs[0], r.columnIDs()[len(r.columnIDs())-1]
		return []figure.Figure{newFigure("plan", fmt.Sprintf("Optimal plan from “%s” to “%s”", from, to),
			"Where the plan sends mass.", func() figure.Sheet { return r.planSheet(from, to) })}, nil
	}
	matrix := r.matrices()[0]
	return []figure.Figure{newFigure("distances", distanceTitles[matrix.name],
		"One cell for each pair of measures, ordered so that similar ones are neighbours.",
		func() figure.Sheet { return r.heatSheet(matrix) })}, nil
}

// planSheet draws a 1-D plan as a map from one measure to the other, and any
// other as a sample of its moves.
func (r *DistancesResult) planSheet(from, to string) figure.Sheet {
	coords := func(points [][]float64, column int) []float64 { return distanceColumn("", points, column).Numbers }
	if len(r.Columns) == 1 {
		xs, ys := quantile.Sorted(coords(r.Plan.FromPoints, 0)), quantile.Sorted(coords(r.Plan.ToPoints, 0))
		ends := []float64{min(xs[0], ys[0]), max(xs[len(xs)-1], ys[len(ys)-1])}
		return figure.Sheet{
			Aspect: 1,
			Legend: figure.Legend{Entries: []figure.Entry{{Label: "plan", Style: estimateStyle}, {Label: "no move", Style: unlabelledStyle}}},
			Panels: []figure.Panel{{
				X: figure.Axis{Label: r.Columns[0] + " in " + from}, Y: figure.Axis{Label: r.Columns[0] + " in " + to},
				Layers: []figure.Layer{figure.Line{X: ends, Y: ends, Style: unlabelledStyle}, figure.Line{X: xs, Y: ys, Style: estimateStyle}},
			}},
		}
	}
	const maxMoves = 250
	x, y := 0, 1
	if r.Image {
		x, y = 1, 0
	}
	picked := evenly(len(r.Plan.Mass), maxMoves)
	starts, ends := elementsAt(r.Plan.FromPoints, picked), elementsAt(r.Plan.ToPoints, picked)
	panel := figure.Panel{X: figure.Axis{Label: r.Columns[x]}, Y: figure.Axis{Label: r.Columns[y], Reversed: r.Image}}
	for k := range picked {
		move := [][]float64{starts[k], ends[k]}
		panel.Layers = append(panel.Layers, figure.Line{X: coords(move, x), Y: coords(move, y), Style: greyColouring.style(k)})
	}
	if r.Image {
		all := slices.Concat(slices.Concat(starts...), slices.Concat(ends...))
		panel.X.Min, panel.X.Max = slices.Min(all)-1, slices.Max(all)+1
		panel.Y.Min, panel.Y.Max = panel.X.Min, panel.X.Max
	}
	sheet := figure.Sheet{Aspect: 1}
	for k, points := range [][][]float64{starts, ends} {
		panel.Layers = append(panel.Layers, figure.Points{X: coords(points, x), Y: coords(points, y), Styles: []figure.Style{figure.Category(k)}})
		sheet.Legend.Entries = append(sheet.Legend.Entries, figure.Entry{Label: []string{from, to}[k], Style: figure.Category(k), Mark: figure.PointMark})
	}
	sheet.Panels = []figure.Panel{panel}
	remarkShown(&sheet, len(picked), len(r.Plan.Mass), "moves")
	remarkShown(&sheet, 2, len(r.Columns), "columns")
	return sheet
}

func (r *DistancesResult) heatSheet(matrix distanceMatrix) figure.Sheet {
	const maxSide = 1100 // about the pixels across a figure
	rows, columns := evenly(len(r.IDs), maxSide), evenly(len(r.columnIDs()), maxSide)
	scale := figure.Scale{Label: distanceTitles[matrix.name]}
	farRow, farColumn := 0, 0
	for _, i := range rows {
		for _, j := range columns {
			if cell := matrix.cells[i][j]; cell > scale.Max {
				scale.Max, farRow, farColumn = cell, i, j
			}
		}
	}
	if scale.Max == 0 {
		scale.Max = 1
	}
	if r.Against == nil {
		rows = linkageOrder(matrix.cells, rows)
		columns = rows
	} else {
		// Both sides run from one end of the farthest pair toward the other.
		rows = sortedBy(rows, func(i int) float64 { return -matrix.cells[i][farColumn] })
		columns = sortedBy(columns, func(j int) float64 { return matrix.cells[farRow][j] })
	}
	sheet := figure.Sheet{Aspect: min(max(float64(len(rows))/float64(len(columns)), 0.25), 2), Scale: &scale, Panels: []figure.Panel{{
		X: figure.Axis{Names: elementsAt(r.columnIDs(), columns)},
		Y: figure.Axis{Names: elementsAt(r.IDs, rows), Reversed: true},
		Layers: []figure.Layer{figure.Heat{
			X: otcore.Edges(positions(len(columns))), Y: otcore.Edges(positions(len(rows))), Scale: scale,
			Value: func(j, i int) float64 { return matrix.cells[rows[i]][columns[j]] },
		}},
	}}}
	remarkShown(&sheet, len(rows), len(r.IDs), "rows")
	remarkShown(&sheet, len(columns), len(r.columnIDs()), "columns")
	return sheet
}

// sortedBy returns the items in increasing order of a key.
func sortedBy(items []int, key func(int) float64) []int {
	keys, sorted := make([]float64, len(items)), make([]int, len(items))
	for k, item := range items {
		keys[k] = key(item)
	}
	for k, position := range quantile.Order(keys) {
		sorted[k] = items[position]
	}
	return sorted
}

// linkageOrder returns the items as the leaves of their average-linkage tree,
// which a chain of nearest neighbours builds in quadratic time.
func linkageOrder(distances [][]float64, items []int) []int {
	between, leaves := make([][]float64, len(items)), make([][]int, len(items))
	for k, item := range items {
		between[k], leaves[k] = elementsAt(distances[item], items), []int{item}
	}
	// A merged cluster takes the lower of the two places, so place 0 always holds one.
	var chain []int
	for len(leaves[0]) < len(items) {
		if len(chain) == 0 {
			chain = append(chain, 0)
		}
		top, nearest, least := chain[len(chain)-1], -1, math.Inf(1)
		if len(chain) > 1 {
			nearest = chain[len(chain)-2]
			least = between[top][nearest]
		}
		for k, distance := range between[top] {
			if distance < least && k != top && leaves[k] != nil {
				nearest, least = k, distance
			}
		}
		if len(chain) == 1 || nearest != chain[len(chain)-2] {
			chain = append(chain, nearest)
			continue
		}
		a, b := min(top, nearest), max(top, nearest)
		share := float64(len(leaves[b])) / float64(len(leaves[a])+len(leaves[b]))
		for k := range between {
			between[a][k] += share * (between[b][k] - between[a][k])
			between[k][a] = between[a][k]
		}
		chain, leaves[a], leaves[b] = chain[:len(chain)-2], joinNearEnds(distances, leaves[a], leaves[b]), nil
	}
	return leaves[0]
}

// joinNearEnds joins two lists, each turned so that the ends that meet are the closest pair.
func joinNearEnds(distances [][]float64, a, b []int) []int {
	toB := func(i int) float64 { return min(distances[i][b[0]], distances[i][b[len(b)-1]]) }
	if toB(a[0]) < toB(a[len(a)-1]) {
		slices.Reverse(a)
	}
	if end := distances[a[len(a)-1]]; end[b[len(b)-1]] < end[b[0]] {
		slices.Reverse(b)
	}
	return append(a, b...)
}
