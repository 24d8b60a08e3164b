package demo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// result holds the fields that the headlines use, of any job type.
type result struct {
	Params struct {
		Epsilon float64 `json:"epsilon"`
	} `json:"params"`
	W2    float64 `json:"w2"`
	Steps []struct {
		Measure fitted `json:"measure"`
		Mixture fitted `json:"mixture"`
	} `json:"steps"`
	Barycenter fitted `json:"barycenter"`
	Components []struct {
		Explained float64 `json:"explained"`
	} `json:"components"`
	Invalid int `json:"invalid_reconstructions"`
}

// fitted is a measure on a grid.
type fitted struct {
	Axes    [][]float64 `json:"axes"`
	Weights []float64   `json:"weights"`
}

// deviation returns the standard deviation along the first axis.
func (m fitted) deviation() float64 {
	var marginal []float64
	for slab := range slices.Chunk(m.Weights, len(m.Weights)/len(m.Axes[0])) {
		marginal = append(marginal, floats.Sum(slab))
	}
	return stat.PopStdDev(m.Axes[0], marginal)
}

// area returns the number of equally filled nodes that would have the measure's entropy.
func (m fitted) area() float64 { return math.Exp(stat.Entropy(m.Weights)) }

// peaks counts the local maxima of a 1-D measure that reach a tenth of the highest.
func (m fitted) peaks() (count int) {
	w, least := m.Weights, slices.Max(m.Weights)/10
	for j := 1; j < len(w)-1; j++ {
		if w[j] > max(w[j-1], w[j+1], least) {
			count++
		}
	}
	return count
}

func gaussianPath(r result) string {
	half := r.Steps[len(r.Steps)/2]
	return fmt.Sprintf("W2 is %.3f (in closed form, %.3f); half way, the standard deviation is %.2f, and the mixture's is %.2f",
		r.W2, math.Hypot(narrow.Mu-broad.Mu, narrow.Sigma-broad.Sigma), half.Measure.deviation(), half.Mixture.deviation())
}

func shapePath(r result) string {
	half := r.Steps[len(r.Steps)/2]
	return fmt.Sprintf("W2 is %.1f pixels; the midpoint is one shape of %.0f pixels, and the mixture is both, over %.0f",
		r.W2, half.Measure.area(), half.Mixture.area())
}

func blur(r result) string {
	return fmt.Sprintf("at epsilon %.3g it has %d peaks, and a standard deviation of %.2f",
		r.Params.Epsilon, r.Barycenter.peaks(), r.Barycenter.deviation())
}

func forwardScatter(r result) string {
	return fmt.Sprintf("the standard deviation of FSC is %.1f", r.Barycenter.deviation())
}

func explained(r result) string {
	var shares []string
	for _, c := range r.Components {
		shares = append(shares, fmt.Sprintf("%.1f%%", 100*c.Explained))
	}
	headline := fmt.Sprintf("the components explain %s of the variance", strings.Join(shares, " and "))
	if r.Invalid > 0 {
		headline += fmt.Sprintf("; %d reconstructions are not distributions", r.Invalid)
	}
	return headline
}
