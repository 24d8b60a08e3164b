package analysis

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/wasserstat/wasserstat/internal/figure"
)

// Figures implements Illustrated.
func (r *ClusterResult) Figures(context.Context, Catalog, string) ([]figure.Figure, error) {
	centres, names := make([]namedMeasure, len(r.Centers)), make([]string, len(r.Centers))
	for k := range r.Centers {
		names[k] = strconv.Itoa(k)
		centres[k] = namedMeasure{name: countedName("cluster "+names[k], r.Clusters[k].Count), measure: &r.Centers[k]}
	}
	figures := append(r.familyFigures("centers", "Cluster centres", "The barycenter of each cluster.", centres, r.Params.sketch),
		newFigure("spread", "Spread within clusters", "Each measure's distance from its cluster's centre; a line marks the root mean square.",
			func() figure.Sheet {
				return r.spreadSheet(figure.Axis{Label: "cluster", Names: names}, r.Assignments, r.Distances)
			}),
		newFigure("silhouettes", fmt.Sprintf("Silhouettes (mean %.2f)", r.Silhouette),
			"Near 1, a measure is well inside its cluster; below 0, it is nearer to another.", r.silhouetteSheet))
	if r.Selection != nil {
		figures = append(figures, newFigure("selection", "Choice of the number of clusters", "The number with the best mean silhouette is chosen.", r.selectionSheet))
	}
	return figures, nil
}

func (r *ClusterResult) silhouetteSheet() figure.Sheet {
	members := make([][]float64, len(r.Clusters))
	for i, k := range r.Assignments {
		members[k] = append(members[k], r.Silhouettes[i])
	}
	panel := figure.Panel{
		X: figure.Axis{Label: "measures, by cluster", Max: float64(len(r.IDs))},
		Y: figure.Axis{Label: "silhouette", Min: min(0, 1.1*slices.Min(r.Silhouettes)), Max: 1},
	}
	var legend figure.Legend
	start := 0.0
	for k, own := range members {
		slices.Sort(own)
		slices.Reverse(own)
		panel.Layers = append(panel.Layers, stepsLayer(start, 1, own, figure.Category(k)))
		start += float64(len(own))
		if k < figure.Categories/2 {
			legend.Entries = append(legend.Entries, figure.Entry{Label: fmt.Sprintf("cluster %d", k), Style: figure.Category(k), Mark: figure.AreaMark})
		}
	}
	mean := figure.Entry{Label: "mean", Style: figure.Style{Color: figure.Ink, Dashed: true}}
	panel.Layers = append(panel.Layers, figure.Line{X: []float64{0, start}, Y: []float64{r.Silhouette, r.Silhouette}, Style: mean.Style})
	sheet := figure.Sheet{Panels: []figure.Panel{panel}, Legend: figure.Legend{Entries: append(legend.Entries, mean)}}
	if len(members) > len(legend.Entries) {
		remark(&sheet, "Clusters are in order from the left, and their colours repeat.")
	}
	return sheet
}

// stepsLayer fills touching columns of one width, from zero to their heights.
func stepsLayer(start, width float64, heights []float64, style figure.Style) figure.Band {
	steps := figure.Band{Lower: make([]float64, 2*len(heights)), Style: style}
	for j, height := range heights {
		steps.X = append(steps.X, start+float64(j)*width, start+float64(j+1)*width)
		steps.Upper = append(steps.Upper, height, height)
	}
	return steps
}

func (r *ClusterResult) selectionSheet() figure.Sheet {
	var names []string
	var silhouettes, explained []float64
	points := figure.Points{X: positions(len(r.Selection)), Styles: []figure.Style{estimateStyle}}
	for j, candidate := range r.Selection {
		names, silhouettes, explained = append(names, strconv.Itoa(candidate.Clusters)), append(silhouettes, candidate.Silhouette), append(explained, candidate.Explained)
		if candidate.Clusters == len(r.Clusters) {
			points.Names = []figure.Name{{Point: j, Text: "chosen"}}
		}
	}
	points.Y = silhouettes
	return figure.Sheet{
		Legend: figure.Legend{Entries: []figure.Entry{{Label: "mean silhouette", Style: estimateStyle}, {Label: "share of variance explained", Style: euclideanStyle}}},
		Panels: []figure.Panel{{
			X: figure.Axis{Label: "clusters", Names: names}, Y: figure.Axis{FromZero: true},
			Layers: []figure.Layer{figure.Line{X: points.X, Y: explained, Style: euclideanStyle}, figure.Line{X: points.X, Y: silhouettes, Style: estimateStyle}, points},
		}},
	}
}
