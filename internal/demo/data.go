package demo

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// document is the JSON form of an upload.
type document struct {
	Kind     string      `json:"kind"`
	Columns  []string    `json:"columns"`
	Axes     [][]float64 `json:"axes,omitempty"`
	Image    bool        `json:"image,omitempty"`
	Measures []measure   `json:"measures"`
}

type measure struct {
	ID      string            `json:"id"`
	Points  [][]float64       `json:"points,omitempty"`
	Weights []float64         `json:"weights,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
}

// dice gives the same draws on every run.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(1, 2))} }

func (d dice) between(lo, hi float64) float64  { return lo + (hi-lo)*d.Float64() }
func (d dice) normal(mean, sd float64) float64 { return mean + sd*d.NormFloat64() }

func nodes(n int, lo, hi float64) []float64 { return floats.Span(make([]float64, n), lo, hi) }

func histograms(column string, axis []float64) document {
	return document{Kind: "histograms", Columns: []string{column}, Axes: [][]float64{axis}}
}

// addCurve adds a 1-D histogram of the given heights.
func (d *document) addCurve(id string, labels map[string]string, height func(x float64) float64) {
	m := measure{ID: id, Labels: labels}
	for _, x := range d.Axes[0] {
		m.Weights = append(m.Weights, height(x))
	}
	d.Measures = append(d.Measures, m)
}

var narrow, broad = distuv.Normal{Mu: -3, Sigma: 0.5}, distuv.Normal{Mu: 2.5, Sigma: 1.2}

func twoGaussians() document {
	d := histograms("x", nodes(281, -6, 8))
	d.addCurve("narrow", nil, narrow.Prob)
	d.addCurve("broad", nil, broad.Prob)
	return d
}

func randomGaussians() document {
	d, draw := histograms("x", nodes(256, -8, 8)), newDice()
	for i := range 100 {
		d.addCurve(fmt.Sprintf("g%03d", i+1), nil, distuv.Normal{Mu: draw.between(-2.5, 2.5), Sigma: draw.between(0.3, 1.4)}.Prob)
	}
	return d
}

// mixtures are samples of two modes, whose places and widths differ between samples.
func mixtures() document {
	d, draw := document{Kind: "samples", Columns: []string{"x"}}, newDice()
	for i := range 15 {
		m := measure{ID: fmt.Sprintf("sample%02d", i+1)}
		means := [2]float64{draw.between(-3, -1), draw.between(1, 3)}
		deviations := [2]float64{draw.between(0.4, 0.9), draw.between(0.4, 0.9)}
		for range 50 {
			mode := 1
			if draw.Float64() < 0.35 {
				mode = 0
			}
			m.Points = append(m.Points, []float64{draw.normal(means[mode], deviations[mode])})
		}
		d.Measures = append(d.Measures, m)
	}
	return d
}

// cytometry has two kinds of cell, which each patient's instrument settings displace.
func cytometry() document {
	d, draw := document{Kind: "samples", Columns: []string{"FSC", "SSC"}}, newDice()
	for i := range 15 {
		site := i % 3
		m := measure{ID: fmt.Sprintf("patient%02d", i+1), Labels: map[string]string{"site": string(rune('A' + site))}}
		fsc, ssc := draw.normal(280+70*float64(site), 30), draw.normal(130, 25)
		for range 200 + draw.IntN(1200) {
			size, grain := draw.NormFloat64(), draw.NormFloat64()
			cell := []float64{fsc + 24*size, ssc + 6*size + 13*grain}
			if draw.Float64() < 0.3 {
				cell = []float64{fsc + 110 + 22*size, ssc + 90 + 18*grain}
			}
			m.Points = append(m.Points, cell)
		}
		d.Measures = append(d.Measures, m)
	}
	return d
}

// firstNames come into fashion faster than they leave it, and some return a lifetime later.
func firstNames() document {
	const consonants, vowels = "BCDFGJLMNRSTV", "AEIO"
	d, draw := histograms("year", nodes(114, 1900, 2013)), newDice()
	for _, code := range draw.Perm(13 * 4 * 13 * 4)[:300] {
		name := string([]byte{consonants[code%13], vowels[code/13%4], consonants[code/52%13], vowels[code/676]})
		peak, rise, revival, fashion := draw.between(1900, 2012), draw.between(3, 13), 0.0, "once"
		if peak < 1940 && draw.Float64() < 0.4 {
			revival, fashion = draw.between(0.1, 0.9), "revived"
		}
		wave := distuv.GumbelRight{Mu: peak, Beta: rise}.Prob
		d.addCurve(name, map[string]string{"fashion": fashion}, func(year float64) float64 {
			return math.Round(5e4 * (wave(year) + revival*wave(year-85)) * draw.between(0.93, 1.07))
		})
	}
	return d
}
