package format

import (
	"bufio"
	"context"
	"io"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

var errNotYet = invalid.Errorf("this format is not read yet; send JSON, CSV or NPY")

func (d *Decoder) addZip(context.Context, file, io.Reader) error { return errNotYet }
func (d *Decoder) gunzip(context.Context, io.Reader, int) (*bufio.Reader, error) {
	return nil, errNotYet
}
func (d *Decoder) readFCS(context.Context, file, io.Reader) (*dataset.Dataset, error) {
	return nil, errNotYet
}
func (d *Decoder) readImage(file, fileFormat, io.Reader) (*dataset.Dataset, error) {
	return nil, errNotYet
}
