package store

import (
	"context"
	"io"
	"time"
)

// Dataset is the record of a stored dataset.
type Dataset struct {
	ID          string
	Name        string
	JobID       string // the job that made it, if it was not uploaded
	Description []byte // opaque to the store
	CreatedAt   time.Time
	Bytes       int64
}

// NewDataset is a dataset to store. The store fills in CreatedAt and Bytes.
type NewDataset struct {
	Dataset
	Write func(io.Writer) error
}

// AddDataset stores a dataset.
func (s *Store) AddDataset(ctx context.Context, d *NewDataset) error {
	content, err := s.stage(ctx, "dataset-"+d.ID, d.Write)
	if err != nil {
		return err
	}
	if err = s.write(ctx, durable, func(t *tx) error { return t.addDataset(d, content) }); err != nil {
		s.discard(ctx, content.key)
	}
	return err
}

func (t *tx) addDataset(d *NewDataset, content staged) error {
	if err := t.adopt(content.key); err != nil {
		return err
	}
	d.CreatedAt, d.Bytes = stamp(), content.size
	return t.exec(`INSERT INTO datasets (`+datasetColumns+`, content) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		d.ID, d.Name, d.JobID, d.Description, d.CreatedAt.UnixMicro(), d.Bytes, content.key)
}

const datasetColumns = `id, name, job_id, description, created_at, bytes`

func scanDataset(row scanner) (d Dataset, err error) {
	err = row.Scan(&d.ID, &d.Name, &d.JobID, &d.Description, instant{&d.CreatedAt}, &d.Bytes)
	return d, classify(err)
}

// Dataset returns a dataset's record.
func (s *Store) Dataset(ctx context.Context, id string) (Dataset, error) {
	return scanDataset(s.reader.QueryRowContext(ctx, `SELECT `+datasetColumns+` FROM datasets WHERE id = $1`, id))
}

// HasDataset returns ErrNotFound unless the dataset is stored.
func (s *Store) HasDataset(ctx context.Context, id string) error {
	return classify(s.reader.QueryRowContext(ctx, `SELECT 1 FROM datasets WHERE id = $1`, id).Scan(new(int)))
}

// Datasets lists datasets.
func (s *Store) Datasets(ctx context.Context, page Page) ([]Dataset, error) {
	return collect(ctx, s.reader, scanDataset, `SELECT `+datasetColumns+` FROM datasets WHERE TRUE`+pageSQL, page.args()...)
}

// ReadDataset hands a dataset's content to read, and returns its error.
func (s *Store) ReadDataset(ctx context.Context, id string, read func(io.Reader) error) error {
	key, err := scanText(s.reader.QueryRowContext(ctx, `SELECT content FROM datasets WHERE id = $1`, id))
	if err != nil {
		return classify(err)
	}
	return s.readBlob(ctx, key, read, func() error { return s.HasDataset(ctx, id) })
}

// DeleteDataset deletes a dataset, unless it is in use. Results made from it stay.
func (s *Store) DeleteDataset(ctx context.Context, id string) error {
	var key string
	err := s.writeEvenIfFull(ctx, func(t *tx) error {
		if err := t.row(`DELETE FROM datasets WHERE id = $1 RETURNING content`, id).Scan(&key); err != nil {
			return err
		}
		return t.condemn(key)
	})
	if err == nil {
		_ = s.remove(ctx, key) // the sweep tries again
	}
	return err
}

// UnusedDatasets returns the ids of up to limit datasets made before a time,
// that no stored job was run on.
func (s *Store) UnusedDatasets(ctx context.Context, before time.Time, limit int) ([]string, error) {
	return collect(ctx, s.reader, scanText, `SELECT id FROM datasets WHERE created_at < $1
		AND NOT EXISTS (SELECT 1 FROM jobs WHERE dataset_id = datasets.id) LIMIT $2`, before.UnixMicro(), limit)
}
