package analysis

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/inference"
)

var clusterJob = define("cluster", "Groups of similar measures, by Wasserstein k-means.", planCluster)

// ClusterParams asks for k-means on the measures.
type ClusterParams struct {
	Common
	Tangent
	Clusters int `json:"clusters,omitempty" minimum:"1" maximum:"1000" doc:"The number of clusters. Default: that from 2 to 8 with the best mean silhouette."`
	Restarts int `json:"restarts,omitempty" minimum:"1" maximum:"1000" doc:"The number of seeded starts, of which the best is kept. Default: 10."`
}

const (
	defaultRestarts   = 10
	maxChosenClusters = 8
)

func planCluster(_ context.Context, in *input, p *ClusterParams) (task[ClusterResult], error) {
	work, data := task[ClusterResult]{leaner: embedLeaner}, in.data
	if err := p.resolve(data); err != nil {
		return work, err
	}
	p.limit(inference.KMeansTolerance, inference.KMeansIterations)
	p.Restarts = cmp.Or(p.Restarts, defaultRestarts)
	fewest, most := p.Clusters, p.Clusters
	if p.Clusters == 0 {
		most = max(1, min(maxChosenClusters, data.Len()-1))
		fewest = min(2, most)
	} else if found := countDistinct(data, p.Clusters); found < p.Clusters {
		return work, tooManyClusters(p.Clusters, found)
	}
	const passesPerCentre = 30 // of a start and its iterations
	references := min(data.Len(), most*inference.SilhouetteReferences(data.Len(), most))
	var width int
	work.cost, width = p.sampleCost(data, 1, float64(most-fewest+1)*float64(passesPerCentre*most*p.Restarts+references), most)
	work.cost.Memory += p.kMeans(most).Memory(data.Len(), width)
	work.run = func(ctx context.Context, progress otcore.Progress) (*ClusterResult, otcore.Convergence, error) {
		e, progress, err := p.embedSample(ctx, data, p.Seed, progress)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		best, tried, err := p.search(ctx, e.sample, fewest, most, progress)
		if err != nil {
			return nil, otcore.Convergence{}, err
		}
		result, err := newClusterResult(ctx, data, e, best)
		if p.Clusters == 0 {
			p.Clusters, result.Selection = len(best.Counts), tried
		}
		return result, best.Convergence, err
	}
	return work, nil
}

func (p *ClusterParams) kMeans(clusters int) inference.KMeans {
	return inference.KMeans{Clusters: clusters, Restarts: p.Restarts, Seed: p.Seed}
}

// countDistinct counts the measures that are no copy of an earlier one, up to a limit.
func countDistinct(data *dataset.Dataset, limit int) int {
	var seen []*dataset.Measure
	for i := 0; i < data.Len() && len(seen) < limit; i++ {
		m := &data.Measures[i]
		if !slices.ContainsFunc(seen, func(s *dataset.Measure) bool {
			return slices.Equal(s.Coords, m.Coords) && slices.Equal(s.Weights, m.Weights)
		}) {
			seen = append(seen, m)
		}
	}
	return len(seen)
}

func tooManyClusters(asked, distinct int) error {
	return invalid.Field("params.clusters", "%d clusters need as many distinct measures, and the selection has %d; ask for at most %d", asked, distinct, distinct)
}

// clustering is the outcome for one number of clusters.
type clustering struct {
	inference.Clustering
	inference.Partition
	silhouettes []float64
}

// search tries each number of clusters, and returns the one with the best mean silhouette.
func (p *ClusterParams) search(ctx context.Context, s *inference.Sample, fewest, most int, progress otcore.Progress) (best clustering, tried []ClusterCandidate, err error) {
	for k := fewest; k <= most; k++ {
		c, err := p.solve(ctx, s, k, stepOf(progress, k-fewest, most-fewest+1))
		if few, ok := errors.AsType[*inference.TooFewError](err); ok {
			if tried != nil {
				break
			}
			if p.Clusters == 0 { // the measures are all the same
				return p.search(ctx, s, 1, 1, progress)
			}
			err = tooManyClusters(k, few.Distinct)
		}
		if err != nil {
			return best, nil, err
		}
		if tried == nil || stat.Mean(c.silhouettes, nil) > stat.Mean(best.silhouettes, nil) {
			best = c
		}
		tried = append(tried, ClusterCandidate{Clusters: k, Explained: c.Explained, Silhouette: stat.Mean(c.silhouettes, nil)})
	}
	return best, tried, nil
}

func (p *ClusterParams) solve(ctx context.Context, s *inference.Sample, k int, progress otcore.Progress) (c clustering, err error) {
	if c.Clustering, err = p.kMeans(k).Solve(ctx, s, p.control(progress.Part(0, 0.5))); err != nil {
		return c, err
	}
	if c.Partition, err = s.Divide(ctx, c.Of, k); err != nil {
		return c, err
	}
	c.silhouettes, err = inference.Silhouettes(ctx, s, c.Of, p.Seed, progress.Part(0.5, 1))
	return c, err
}
