package quantile

// Isotonic replaces values by the nearest non-decreasing sequence in the
// least-squares sense, by pooling adjacent violators.
func Isotonic(values []float64) {
	type pool struct{ sum, count float64 }
	pools := make([]pool, 0, 256) // on the stack for the usual number of levels
	for _, x := range values {
		last := pool{x, 1}
		for n := len(pools); n > 0 && pools[n-1].sum*last.count > last.sum*pools[n-1].count; n-- {
			last = pool{last.sum + pools[n-1].sum, last.count + pools[n-1].count}
			pools = pools[:n-1]
		}
		pools = append(pools, last)
	}
	at := 0
	for _, p := range pools {
		mean := p.sum / p.count
		if at > 0 && mean < values[at-1] {
			mean = values[at-1] // pools tied to within rounding
		}
		for range int(p.count) {
			values[at] = mean
			at++
		}
	}
}
