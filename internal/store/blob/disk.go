package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Disk returns a store that keeps one file a blob in dir.
func Disk(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return &Store{disk(dir)}, syncDir(filepath.Dir(dir))
}

type disk string

const partialSuffix = ".partial"

func (d disk) path(key string) string { return filepath.Join(string(d), key) }

func (d disk) put(_ context.Context, key string, write func(io.Writer) error) error {
	partial := d.path(key) + partialSuffix
	err := writeSynced(partial, write)
	if err == nil {
		err = os.Rename(partial, d.path(key))
	}
	if err == nil {
		return syncDir(string(d))
	}
	err = errors.Join(err, removeFile(partial))
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}

func (d disk) open(_ context.Context, key string) (io.ReadCloser, error) {
	file, err := os.Open(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	}
	return file, err
}

func (d disk) remove(_ context.Context, key string) error {
	return errors.Join(removeFile(d.path(key)+partialSuffix), removeFile(d.path(key)))
}

func writeSynced(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// syncDir makes a folder's entries durable. Windows has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
