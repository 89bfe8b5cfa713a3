package importer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/textfile"
)

// FindFiles tells the files among paths from the directories, and gives the
// files found under those, except hidden ones and the output of an earlier run.
func FindFiles(paths []string, output string) (named, found []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			named = append(named, path) // opening it reports what is wrong
			continue
		}
		inside, err := filesUnder(strings.TrimSuffix(path, "/") + "/")
		if err != nil {
			return nil, nil, err
		} else if len(inside) == 0 {
			return nil, nil, fmt.Errorf("%s: the directory holds no files", path)
		}
		found = append(found, inside...)
	}
	return named, slices.DeleteFunc(found, func(path string) bool { return slices.Contains(named, path) || textfile.Same(path, output) }), nil
}

func filesUnder(directory string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return unreadable(directory+name, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := os.Stat(directory + name); !hidden && err == nil && info.Mode().IsRegular() {
			paths = append(paths, directory+name)
		}
		return nil
	})
	return paths, err
}

func unreadable(path string, err error) error {
	return diag.Position{File: path}.Problemf("cannot be read: %v", cmp.Or(errors.Unwrap(err), err))
}

// readFiles gives what the files say, and why any of those found were skipped.
// An error lists the problems one to a line. With anyFiles, one that was named may be of no use too.
func readFiles(named []textfile.File, found []string, anyFiles bool, readers func(*records.Set) []records.Reader) (set *records.Set, skipped, err error) {
	files := slices.Clone(named)
	for _, path := range found {
		files = append(files, textfile.File{Name: path})
	}
	// Taking the files by name makes the result the same in whatever order they are given.
	slices.SortStableFunc(files, func(a, b textfile.File) int { return byNumbers(a.Name, b.Name) })
	set = &records.Set{}
	r := &recogniser{Set: set, readers: readers(set)}
	var problems, skips diag.Problems
	for i := 0; i < len(files) && !problems.Full(); i++ {
		r.needed = false
		set.Problems.Add(r.readFile(files[i]))
		if first, ok := errors.AsType[diag.Problem](set.Problems.Err()); ok && !r.needed && (files[i].Data == nil || anyFiles && isForeign(first)) {
			skips.Add(first)
			warnSkipped(set, first)
		} else {
			problems.AddAll(&set.Problems)
		}
		set.Problems = diag.Problems{}
	}
	for _, reader := range r.readers {
		if reader.Finish != nil {
			reader.Finish()
		}
	}
	problems.AddAll(&set.Problems)
	return set, skips.Err(), problems.Err()
}

// isForeign tells a sound file of another kind from one that should hold JSON and has, say, an error message.
func isForeign(problem diag.Problem) bool {
	return problem.Fix == supportedFormats && (strings.HasPrefix(problem.Cause, unknownList) || !strings.Contains(strings.ToLower(filepath.Base(problem.File)), ".json"))
}

func warnSkipped(set *records.Set, problem diag.Problem) {
	if problem.Fix == supportedFormats {
		problem.Cause, problem.Fix = "it is no file that import knows", ""
	}
	at := problem.Position
	problem.Position = diag.Position{}
	set.WarnAbout(at.String(), "skipped: %v", problem)
}

// readBytes opens a file that was found only now, so that one which cannot be opened is skipped like any other.
func readBytes(file textfile.File) ([]byte, error) {
	if file.Data == nil {
		opened, err := os.Open(file.Name)
		if err != nil {
			return nil, unreadable(file.Name, err)
		}
		defer func() { _ = opened.Close() }() // only read
		file.Data = opened
	}
	const limit = 96 * textfile.MiB
	data, err := textfile.ReadBytes(file.Name, file.Data, limit)
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return data, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(file.Name, err)
	}
	return textfile.ReadBytes(file.Name, unzipped, limit)
}

var digits = regexp.MustCompile(`\d+`)

// byNumbers puts hci-2.json before hci-10.json.
func byNumbers(a, b string) int {
	pad := func(number string) string { return strings.Repeat("0", max(0, 12-len(number))) + number }
	return cmp.Or(cmp.Compare(digits.ReplaceAllStringFunc(a, pad), digits.ReplaceAllStringFunc(b, pad)), cmp.Compare(a, b))
}
