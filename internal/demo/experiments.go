package demo

import "fmt"

const tenths = `{"times": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}`

// experiments follow the survey's order.
var experiments = []experiment{
	{
		title:   "The geodesic between two Gaussians, beside their mixture",
		dataset: "Two Gaussians (demo)",
		data:    twoGaussians,
		trials:  []trial{{"Geodesic", "geodesic", tenths, gaussianPath}},
	},
	{
		title:   "The midpoint of two shapes",
		dataset: "Two shapes (demo)",
		data:    twoShapes,
		trials:  []trial{{"Geodesic", "geodesic", tenths, shapePath}},
	},
	{
		title:   "Sinkhorn barycenters of 15 Gaussian mixtures, with 50 points each, on 256 nodes",
		dataset: "Gaussian mixtures (demo)",
		data:    mixtures,
		trials: []trial{
			sinkhornTrial("Rough", "0.01"), sinkhornTrial("Moderate", "0.3"), sinkhornTrial("Blurred", "3"),
			sinkhornTrial("Chosen from the data", `"auto"`),
		},
	},
	{
		title:   "The barycenter of 15 misaligned cytometry samples, beside their smoothed Euclidean mean",
		dataset: "Cytometry (demo)",
		data:    cytometry,
		trials: []trial{
			{"Barycenter", "barycenter", `{"method": "sinkhorn", "epsilon": 200}`, forwardScatter},
			{"Euclidean mean", "barycenter", `{"method": "euclidean", "bandwidth": 10}`, forwardScatter},
		},
	},
	{
		title:   "Euclidean against geodesic PCA, on 100 Gaussians of random mean and variance",
		dataset: "Random Gaussians (demo)",
		data:    randomGaussians,
		trials: []trial{
			{"Euclidean", "gpca", `{"method": "euclidean"}`, explained},
			{"Geodesic", "gpca", `{}`, explained},
		},
	},
	{
		title:   "Geodesic PCA of 300 made-up first names, by year of birth",
		dataset: "First names (demo)",
		data:    firstNames,
		trials:  []trial{{"Geodesic", "gpca", `{}`, explained}},
	},
	{
		title:   "The first principal geodesics of 40 drawings of the digit 2",
		dataset: "Digits (demo)",
		data:    digits,
		trials:  []trial{{"Geodesic", "gpca", `{}`, explained}},
	},
}

func sinkhornTrial(label, epsilon string) trial {
	params := fmt.Sprintf(`{"method": "sinkhorn", "epsilon": %s, "grid": {"size": [256], "min": [-7], "max": [7]}}`, epsilon)
	return trial{label, "barycenter", params, blur}
}
