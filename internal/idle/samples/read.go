// Package samples reads and writes guests' samples as CSV files, gzipped or not:
// novacalc's own logs, and files from elsewhere such as those of Bitbrains.
package samples

import (
	"cmp"
	"context"
	"io"
	"maps"
	"runtime"
	"slices"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
)

// Files is the source for these files and directories, of which "-" is stdin. A
// row's guest is the one that it names, else the one that the file declares,
// else the file's name without its endings. The error names each unreadable file.
func Files(paths []string, stdin io.Reader) idle.Source {
	return func(ctx context.Context, window idle.Window, visit func(*idle.History)) ([]string, error) {
		return read(ctx, paths, stdin, newSpool(window, samplesInMemory), visit)
	}
}

func read(ctx context.Context, paths []string, stdin io.Reader, spool *spool, visit func(*idle.History)) ([]string, error) {
	defer spool.close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var problems diag.Problems
	var warnings diag.Warnings
	groups := groupFiles(paths, &problems)
	files := parseAhead(ctx, slices.Concat(groups...), stdin, spool.window.Sizes)
	for _, group := range groups {
		var owners []idle.Guest // they are complete once the files of their stem are read
		for _, path := range group {
			f, more := <-files
			if !more || problems.Full() {
				return nil, cmp.Or(ctx.Err(), problems.Err())
			}
			if err := spool.addFile(f); err != nil {
				problems.Addf(diag.Position{File: displayName(path)}, "%v", err)
				return nil, problems.Err()
			}
			problems.Add(f.err)
			for _, warning := range f.warnings {
				warnings.About(warning.String(), "{}: "+warning.Cause)
			}
			if f.owner != nil && slices.Contains(owners, *f.owner) {
				warnings.About(path, "{}: read as one guest with an earlier file of that name")
			} else if f.owner != nil {
				owners = append(owners, *f.owner)
			}
		}
		for _, guest := range owners {
			problems.Add(spool.finish(guest, visit))
		}
	}
	for _, guest := range slices.SortedFunc(maps.Keys(spool.guests), idle.Guest.Compare) {
		problems.Add(spool.finish(guest, visit))
	}
	return warnings.Lines(), cmp.Or(ctx.Err(), problems.Err())
}

// parseAhead gives the files in order, and parses the next few meanwhile:
// unzipping and parsing are most of the time that BenchmarkClassify takes.
func parseAhead(ctx context.Context, paths []string, stdin io.Reader, sizes bool) <-chan *file {
	const maxFiles, maxBatches = 8, 16
	files := make(chan *file, min(runtime.GOMAXPROCS(0), maxFiles))
	go func() {
		defer close(files)
		for _, path := range paths {
			f := &file{batches: make(chan []row, maxBatches), sizes: sizes}
			if send(ctx, files, f) != nil {
				return
			}
			go func() {
				defer close(f.batches)
				f.err = ReadFile(path, stdin, func(name string, data io.Reader) error { return f.parse(ctx, name, data) })
			}()
		}
	}()
	return files
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
