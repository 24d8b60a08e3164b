package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// plantedShapes returns 25 normal samples, 20 with two modes and 15 wide ones.
// All have mean 0, and the first two kinds have the same variance.
func plantedShapes(dim int) (data *dataset.Dataset, kinds []int) {
	rng := otcore.Rand(1, 0)
	var coords [][]float64
	for kind, count := range []int{25, 20, 15} {
		for range count {
			sample := make([]float64, 300*dim)
			for k := range sample {
				switch z := rng.NormFloat64(); kind {
				case 0:
					sample[k] = z
				case 1:
					sample[k] = float64(k/dim>>(k%dim)&1*2-1)*math.Sqrt(0.99) + z/10
				default:
					sample[k] = 1.7 * z
				}
			}
			coords, kinds = append(coords, sample), append(kinds, kind)
		}
	}
	return samples(dim, coords...), kinds
}

func TestClusteringRecoversPlantedShapes(t *testing.T) {
	for _, dim := range []int{1, 2} {
		data, kinds := plantedShapes(dim)
		r := run[*ClusterResult](newLab(t, data), clusterJob, "d0", `{}`)
		t.Logf("%d-D: %d clusters, silhouette %.2f, %d restarts agree", dim, r.Params.Clusters, r.Silhouette, r.AgreeingRestarts)
		if !slices.Equal(r.Assignments, kinds) || r.Params.Clusters != 3 || len(r.Selection) != 7 || r.TangentSpace != (dim > 1) {
			t.Errorf("%d-D: assignments %v, selection %+v", dim, r.Assignments, r.Selection)
		}
	}
}

func TestClusterByHand(t *testing.T) {
	r := run[*ClusterResult](newLab(t, loneAtoms(0, 2, 10, 11, 15)), clusterJob, "d0", `{"clusters": 2}`)
	if !slices.Equal(r.Assignments, []int{1, 1, 0, 0, 0}) || r.Clusters[0].Nearest != "m3" || r.Clusters[0].Count != 3 || r.Selection != nil {
		t.Errorf("assignments %v, clusters %+v", r.Assignments, r.Clusters)
	}
	near(t, "centre", r.Centers[0].Mean[0], 12, 1e-9)
	near(t, "objective", r.Objective, 16.0/5, 1e-9)
	near(t, "explained", r.Explained, 1-r.Objective/r.TotalVariance, 1e-12)
	near(t, "silhouette of m0", r.Silhouettes[0], 1-2.0/12, 1e-12)
	near(t, "silhouette of its cluster", r.Clusters[1].Silhouette, 1-(2.0/12+2.0/10)/2, 1e-12)
}

func TestClusterOfFewMeasures(t *testing.T) {
	l := newLab(t, loneAtoms(3), loneAtoms(3, 3, 3, 3), loneAtoms(3, 3, 5, 5, 5), samples(1, []float64{1, 2}, []float64{2, 1}), loneAtoms(1, 2, 4, 8, 9, 11, 13))
	for id, want := range map[string]int{"d0": 1, "d1": 1, "d2": 2} {
		if r := run[*ClusterResult](l, clusterJob, id, `{}`); len(r.Centers) != want || r.Objective > 1e-20 {
			t.Errorf("%s: %d clusters leave %g, want %d and nothing", id, len(r.Centers), r.Objective, want)
		}
	}
	l.refuses(clusterJob, "d0", `{"clusters": 2}`, "params.clusters", "at most 1")
	l.refuses(clusterJob, "d2", `{"clusters": 3}`, "at most 2")
	l.refuses(clusterJob, "d3", `{"clusters": 2}`, "at most 1")
	l.refuses(clusterJob, "d4", `{"clusters": 2, "max_iterations": 1}`, "did not converge")
}
