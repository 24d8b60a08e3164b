package handlers

import (
	"bufio"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// fileType is a kind of file that the API sends.
type fileType struct{ mediaType, extension, disposition string }

var (
	jsonFile = fileType{"application/json", "json", "inline"}
	csvFile  = fileType{"text/csv", "csv", "attachment"}
	npzFile  = fileType{"application/octet-stream", "npz", "attachment"}
	svgFile  = fileType{"image/svg+xml", "svg", "inline"}
	pngFile  = fileType{"image/png", "png", "inline"}
)

func (f fileType) begin(ctx huma.Context, name string) {
	contentType := f.mediaType
	if strings.HasPrefix(contentType, "text/") {
		contentType += "; charset=utf-8"
	}
	ctx.SetHeader("Content-Type", contentType)
	ctx.SetHeader("Content-Disposition", mime.FormatMediaType(f.disposition, map[string]string{"filename": name + "." + f.extension}))
}

// send replies with a file that is at hand.
func (f fileType) send(name string, content []byte) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		f.begin(ctx, name)
		ctx.SetHeader("Content-Length", strconv.Itoa(len(content)))
		ctx.SetStatus(http.StatusOK)
		_, _ = ctx.BodyWriter().Write(content) // a client that is still there sees that it is short
	}}
}

// stream replies with a file as it is written.
func (f fileType) stream(name string, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		f.begin(ctx, name)
		buffered := bufio.NewWriterSize(ctx.BodyWriter(), 64<<10)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		if err != nil {
			// Only breaking the connection keeps part of a file from passing for the whole.
			panic(fmt.Errorf("write %s.%s: %w", name, f.extension, err))
		}
	}}
}
