package analysis

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore/inference"
	"github.com/wasserstat/wasserstat/internal/table"
)

// ClusterResult is the best partition that the restarts found.
type ClusterResult struct {
	Report[ClusterParams]
	Space
	Roster
	Geometry
	Assignments      []int              `json:"assignments" doc:"Each measure's place in centers and clusters, from 0."`
	Centers          []Measure          `json:"centers" doc:"Each cluster's barycenter, from the largest cluster down."`
	Clusters         []ClusterSummary   `json:"clusters"`
	Distances        []float64          `json:"distances" doc:"Each measure's distance (not squared) from its centre."`
	Objective        float64            `json:"objective" doc:"The mean of their squares, which k-means minimises."`
	Explained        float64            `json:"explained" doc:"The share of total_variance that lies between the clusters."`
	Silhouettes      []float64          `json:"silhouettes" doc:"For each measure, from −1 to 1: how much nearer it is to its own cluster than to the next."`
	Silhouette       float64            `json:"silhouette" doc:"Their mean."`
	SilhouetteSample int                `json:"silhouette_sample,omitempty" doc:"If set, silhouettes were measured against a seeded sample of this many members of each larger cluster."`
	AgreeingRestarts int                `json:"agreeing_restarts" doc:"How many restarts reached this objective. If only one did, more may find a better one."`
	Selection        []ClusterCandidate `json:"selection,omitempty" doc:"If clusters was not given, the numbers that were tried."`
}

// ClusterSummary describes one cluster.
type ClusterSummary struct {
	Count           int     `json:"count"`
	FrechetVariance float64 `json:"frechet_variance" doc:"The mean squared distance of its measures from its centre."`
	Silhouette      float64 `json:"silhouette" doc:"The mean over its measures."`
	Nearest         string  `json:"nearest" doc:"The id of its measure that is nearest to its centre."`
}

// ClusterCandidate is how well one number of clusters did.
type ClusterCandidate struct {
	Clusters   int     `json:"clusters"`
	Explained  float64 `json:"explained"`
	Silhouette float64 `json:"silhouette"`
}

func newClusterResult(ctx context.Context, data *dataset.Dataset, e *embeddedSample, c clustering) (*ClusterResult, error) {
	k := len(c.Counts)
	r := &ClusterResult{
		Space: newSpace(data), Roster: newRoster(data), Geometry: e.geometry,
		Assignments: c.Of, Clusters: make([]ClusterSummary, k), Distances: c.Distances, Explained: c.Explained,
		Silhouettes: c.silhouettes, Silhouette: stat.Mean(c.silhouettes, nil), AgreeingRestarts: c.Agreeing,
	}
	if references := inference.SilhouetteReferences(data.Len(), k); k > 1 && references < c.Counts[0] {
		r.SilhouetteSample = references
	}
	nearest := slices.Repeat([]int{-1}, k)
	for i, j := range c.Of {
		r.Clusters[j].Silhouette += c.silhouettes[i] / float64(c.Counts[j])
		if nearest[j] < 0 || c.Distances[i] < c.Distances[nearest[j]] {
			nearest[j] = i
		}
	}
	for j, count := range c.Counts {
		r.Clusters[j] = ClusterSummary{count, c.Variances[j], r.Clusters[j].Silhouette, r.IDs[nearest[j]]}
		r.Objective += c.Variances[j] * float64(count) / float64(data.Len())
	}
	var err error
	r.Centers, err = e.measures(ctx, c.Means)
	return r, err
}

// Tables returns the assignments, the clusters, their centres and the numbers tried.
func (r *ClusterResult) Tables() []table.Table {
	clusters := r.clusterTable()
	tables := append([]table.Table{
		r.table("assignments", table.Numbers("cluster", wholeNumbers(r.Assignments)),
			table.Numbers("distance", r.Distances), table.Numbers("silhouette", r.Silhouettes)),
		clusters,
	}, r.measureTables("centers", r.Centers, clusters.Columns[0])...)
	if r.Selection == nil {
		return tables
	}
	return append(tables, table.Table{Name: "selection", Columns: []table.Column{
		table.Numbers("clusters", fieldOf(r.Selection, func(c ClusterCandidate) float64 { return float64(c.Clusters) })),
		table.Numbers("explained", fieldOf(r.Selection, func(c ClusterCandidate) float64 { return c.Explained })),
		table.Numbers("silhouette", fieldOf(r.Selection, func(c ClusterCandidate) float64 { return c.Silhouette })),
	}})
}

// Arrays returns the columns of the tables, and the centres stacked.
func (r *ClusterResult) Arrays() []table.Array {
	return slices.Concat([]table.Array{
		table.Names("ids", r.IDs), table.Vector("assignments", wholeNumbers(r.Assignments)),
		table.Vector("distances", r.Distances), table.Vector("silhouettes", r.Silhouettes),
	}, columnArrays("clusters", r.clusterTable())[1:], stackedArrays("centers", r.Centers))
}

func (r *ClusterResult) clusterTable() table.Table {
	return table.Table{Name: "clusters", Columns: []table.Column{
		rowNumbers("cluster", len(r.Clusters)),
		table.Numbers("count", fieldOf(r.Clusters, func(c ClusterSummary) float64 { return float64(c.Count) })),
		table.Numbers("frechet_variance", fieldOf(r.Clusters, func(c ClusterSummary) float64 { return c.FrechetVariance })),
		table.Numbers("silhouette", fieldOf(r.Clusters, func(c ClusterSummary) float64 { return c.Silhouette })),
		table.Text("nearest", fieldOf(r.Clusters, func(c ClusterSummary) string { return c.Nearest })),
	}}
}

// rowNumbers returns a column that counts from 0.
func rowNumbers(name string, n int) table.Column {
	numbers := make([]float64, n)
	for k := range numbers {
		numbers[k] = float64(k)
	}
	return table.Numbers(name, numbers)
}
