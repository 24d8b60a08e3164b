package simd

// MatMul sets the m×n matrix c to the product of the m×k matrix a and the k×n
// matrix b. All are row-major, and c shares memory with neither.
func MatMul(c, a, b []float64, m, k, n int) { MatMulStrided(c, a, k, b, n, m, k, n) }

// MatMulStrided is MatMul where a and b are parts of wider matrices.
func MatMulStrided(c, a []float64, aStride int, b []float64, bStride, m, k, n int) {
	if m == 0 || k == 0 || n == 0 {
		clear(c[:m*n])
		return
	}
	if n < Lanes {
		narrowMatMul(c, a, aStride, b, bStride, m, k, n)
		return
	}
	// A band of a's rows stays in cache while every strip of b passes it.
	band := max(8, (1<<14)/k&^7)
	for row := 0; row < m; row += band {
		for column := 0; column < n; column += Lanes {
			at := min(column, n-Lanes) // the last strip overlaps the one before
			mulStrip(c[row*n+at:], n, a[row*aStride:], aStride, b[at:], bStride, min(band, m-row), k)
		}
	}
}

func narrowMatMul(c, a []float64, aStride int, b []float64, bStride, m, k, n int) {
	columns := make([]float64, n*k)
	for j := range k {
		for l := range n {
			columns[l*k+j] = b[j*bStride+l]
		}
	}
	for i := range m {
		for l := range n {
			c[i*n+l] = Dot(a[i*aStride:][:k], columns[l*k:])
		}
	}
}

// mulStrip sets m rows of c, Lanes wide, to a (m×k) times k rows of b, Lanes wide.
func mulStrip(c []float64, cStride int, a []float64, aStride int, b []float64, bStride, m, k int) {
	_, _, _ = c[(m-1)*cStride+Lanes-1], a[(m-1)*aStride+k-1], b[(k-1)*bStride+Lanes-1]
	if useAVX2 {
		mulStripAVX2(c, cStride, a, aStride, b, bStride, m, k)
		return
	}
	for i := range m {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for j, x := range a[i*aStride:][:k] {
			y := (*Row)(b[j*bStride:])
			s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
			s4, s5, s6, s7 = s4+x*y[4], s5+x*y[5], s6+x*y[6], s7+x*y[7]
		}
		*(*Row)(c[i*cStride:]) = Row{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}
