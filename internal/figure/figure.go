// Package figure draws figure descriptions as SVG and PNG.
package figure

// Figure describes one picture.
type Figure struct {
	Name  string // its name in URLs
	Title string
}
