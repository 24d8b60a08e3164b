package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// S3Config locates a bucket. Nothing is looked up in the environment or on the network.
type S3Config struct {
	Endpoint             string // a URL
	Bucket, Region       string
	AccessKey, SecretKey string
}

// S3 returns a store that keeps one object a blob, making the bucket if need be.
func S3(ctx context.Context, config S3Config) (*Store, error) {
	endpoint, err := url.Parse(config.Endpoint)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("the S3 endpoint must be a URL with no path, such as https://s3.example.org:9000")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(config.AccessKey, config.SecretKey, ""),
		Secure:     endpoint.Scheme == "https",
		Region:     config.Region,
		MaxRetries: 3, // longer outages are for the caller to wait out
	})
	if err != nil {
		return nil, err
	}
	exists, err := client.BucketExists(ctx, config.Bucket)
	if err == nil && !exists {
		err = client.MakeBucket(ctx, config.Bucket, minio.MakeBucketOptions{Region: config.Region})
	}
	if err != nil && minio.ToErrorResponse(err).Code != minio.BucketAlreadyOwnedByYou {
		return nil, fmt.Errorf("open bucket %q at %s: %w", config.Bucket, endpoint.Host, err)
	}
	return &Store{&bucket{client, config.Bucket}}, nil
}

type bucket struct {
	client *minio.Client
	name   string
}

// partSize bounds an upload's buffer, and allows objects of 156 GiB.
const partSize = 16 << 20

func (b *bucket) put(ctx context.Context, key string, write func(io.Writer) error) error {
	r, w := io.Pipe()
	uploaded := make(chan error, 1)
	go func() {
		err := b.upload(ctx, key, r)
		r.CloseWithError(err)
		uploaded <- err
	}()
	defer w.CloseWithError(io.ErrClosedPipe) // ends the upload if write panics
	w.CloseWithError(write(w))
	return <-uploaded
}

// upload sends a small blob in one request, and a large one in parts.
func (b *bucket) upload(ctx context.Context, key string, r io.Reader) error {
	head, err := io.ReadAll(io.LimitReader(r, partSize))
	if err != nil {
		return err
	}
	body, size := io.Reader(bytes.NewReader(head)), int64(len(head))
	if size == partSize {
		body, size = io.MultiReader(body, r), -1
	}
	_, err = b.client.PutObject(ctx, b.name, key, body, size, minio.PutObjectOptions{PartSize: partSize})
	if minio.ToErrorResponse(err).StatusCode == http.StatusInsufficientStorage {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}

func (b *bucket) open(ctx context.Context, key string) (io.ReadCloser, error) {
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, ErrMissing
	}
	return body, err
}

func (b *bucket) remove(ctx context.Context, key string) error {
	return b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{})
}
