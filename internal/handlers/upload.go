package handlers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/dustin/go-humanize"

	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// UploadLimits bound uploads.
type UploadLimits struct {
	Body    int64 // bytes of one request
	Decoded int64 // bytes of its files once decompressed, and of their numbers
	Memory  int64 // bytes for all uploads in progress

	Pixels, Files, Measures int
}

// uploadWait is how long an upload waits for others to leave it room.
const uploadWait = time.Minute

type uploadRequest struct {
	Name string `query:"name" maxLength:"200" doc:"A name to know the dataset by. Default: that of its file, if there is one."`
	format.Options
	rawRequest
}

type uploadReply struct {
	Location string `header:"Location"`
	Body     Dataset
}

func (h *handlers) upload(ctx context.Context, in *uploadRequest) (*uploadReply, error) {
	if !isPlainText(in.Name) {
		return nil, invalid.Field("name", "must be UTF-8 text on one line")
	}
	release, err := h.admitUpload(ctx, in.request.ContentLength)
	if err != nil {
		return nil, err
	}
	defer release()

	options, limits := in.Options, h.Uploads
	options.MaxBytes, options.MaxPixels, options.MaxFiles, options.MaxMeasures = limits.Decoded, limits.Pixels, limits.Files, limits.Measures
	decoder := format.NewDecoder(options)
	filename, err := receive(ctx, decoder, in.request.Header.Get("Content-Type"), http.MaxBytesReader(nil, in.request.Body, limits.Body))
	if err != nil {
		return nil, bodyProblem(err)
	}
	data, reading, err := decoder.Finish(ctx)
	if err != nil {
		return nil, err
	}
	record, err := h.Jobs.AddDataset(ctx, cmp.Or(in.Name, filename), data, reading)
	if err != nil {
		return nil, err
	}
	described, err := newDataset(record)
	return &uploadReply{"/v1/datasets/" + record.ID, described}, err
}

func isPlainText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

// admitUpload sets memory aside for a body of a given length, or -1.
func (h *handlers) admitUpload(ctx context.Context, length int64) (release func(), err error) {
	if length > h.Uploads.Body {
		return nil, invalid.TooLarge("the body has %s, and the limit is %s; compress or split it, or raise --max-body",
			humanize.IBytes(uint64(length)), humanize.IBytes(uint64(h.Uploads.Body)))
	}
	// A 16-bit FCS value takes four times its size once read. Every upload counts
	// for something, and none for so much that it keeps the small ones out.
	const expansion = 4
	share := h.Uploads.Memory / 32
	bytes := min(max(expansion*length, share), 28*share)
	if length < 0 {
		bytes = 8 * share
	}
	waiting, cancel := context.WithTimeout(ctx, uploadWait)
	defer cancel()
	if h.uploading.Acquire(waiting, bytes) != nil {
		return nil, retryLater(http.StatusTooManyRequests, "the server is busy with other uploads; try again shortly")
	}
	return func() { h.uploading.Release(bytes) }, nil
}

// receive streams a body into the decoder, and returns its file's name if it has just one.
func receive(ctx context.Context, decoder *format.Decoder, contentType string, body io.Reader) (filename string, err error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType) // curl's default says nothing of the body
	if mediaType != "multipart/form-data" {
		return "", decoder.Add(ctx, "", body)
	}
	parts, files := multipart.NewReader(body, parameters["boundary"]), 0
	for {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a body that was cut short
			if files != 1 || !isPlainText(filename) || len(filename) > 200 {
				filename = ""
			}
			return filename, nil
		case err != nil:
		case part.FormName() == "file":
			filename, files = part.FileName(), files+1
			err = decoder.Add(ctx, filename, part)
		case part.FormName() == "labels":
			err = decoder.AddLabels(ctx, part.FileName(), part)
		default:
			err = invalid.Errorf("the form has a part named %s; name the parts file or labels, and put options in the query",
				invalid.Quote(part.FormName()))
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return "", errors.New("the form ends before its last boundary")
		}
		if err != nil {
			return "", err
		}
	}
}

func uploadBody(h *handlers) *huma.RequestBody {
	labels := binarySchema()
	labels.Description = "A table of labels, joined to the measures by id."
	return &huma.RequestBody{
		Description: "One file of any supported format under any content type, or a form of files.",
		Required:    true,
		Content: map[string]*huma.MediaType{
			jsonFile.mediaType:         {Schema: schemaOf[format.Document](h)},
			"application/octet-stream": {Schema: binarySchema()},
			"multipart/form-data": {Schema: &huma.Schema{
				Type:       huma.TypeObject,
				Required:   []string{"file"},
				Properties: map[string]*huma.Schema{"file": {Type: huma.TypeArray, Items: binarySchema()}, "labels": labels},
			}},
		},
	}
}
