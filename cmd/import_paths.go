package cmd

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// importPaths replaces each directory with the files under it, apart from
// hidden ones and the output of an earlier run.
func importPaths(paths []string, output string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path) // opening it reports what is wrong
			continue
		}
		before := len(files)
		directory := strings.TrimSuffix(path, "/") + "/"
		err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return fileError(directory+name, err)
			}
			hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
			if hidden && entry.IsDir() {
				return fs.SkipDir
			}
			if !hidden && importIsRegular(directory+name) && !importIsSameFile(directory+name, output) {
				files = append(files, directory+name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: the directory holds no files", path)
		}
	}
	return files, nil
}

func importIsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func importIsSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
