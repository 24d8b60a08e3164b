// Package table describes the tables and arrays that a result offers for
// download, apart from any file format.
package table

// Table is a named list of columns of equal length.
type Table struct {
	Name    string
	Columns []Column
}

// Column holds either text or numbers. A NaN stands for an empty cell.
type Column struct {
	Name    string
	Text    []string
	Numbers []float64
}

// Text returns a column of text.
func Text(name string, cells []string) Column { return Column{Name: name, Text: cells} }

// Numbers returns a column of numbers.
func Numbers(name string, cells []float64) Column { return Column{Name: name, Numbers: cells} }

// Len returns the number of cells.
func (c Column) Len() int { return max(len(c.Text), len(c.Numbers)) }

// Array is a named block of either numbers or text, last axis fastest.
type Array struct {
	Name    string
	Shape   []int
	Numbers []float64
	Text    []string
}

// Vector returns a one-dimensional array of numbers.
func Vector(name string, values []float64) Array {
	return Array{Name: name, Shape: []int{len(values)}, Numbers: values}
}

// Names returns a one-dimensional array of text.
func Names(name string, values []string) Array {
	return Array{Name: name, Shape: []int{len(values)}, Text: values}
}

// Matrix returns a two-dimensional array of rows of equal length.
func Matrix(name string, rows [][]float64) Array {
	width := 0
	if len(rows) > 0 {
		width = len(rows[0])
	}
	flat := make([]float64, 0, len(rows)*width)
	for _, row := range rows {
		flat = append(flat, row...)
	}
	return Array{Name: name, Shape: []int{len(rows), width}, Numbers: flat}
}
