package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/inventory"
)

// open opens input files, of which "-" is stdin. The caller runs closeAll, also after an error.
func (t *terminal) open(paths []string) (files []inventory.File, closeAll func(), err error) {
	var opened []*os.File
	closeAll = func() {
		for _, file := range opened {
			_ = file.Close() // only read
		}
	}
	var problems []error
	for _, path := range paths {
		if path == "-" {
			if t.stdinTaken {
				problems = append(problems, errors.New("- (stdin) can stand for only one file"))
			}
			t.stdinTaken = true
			files = append(files, inventory.File{Name: "stdin", Data: t.in})
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			problems = append(problems, textfile.Error(path, err))
			continue
		}
		opened = append(opened, file)
		files = append(files, inventory.File{Name: path, Data: file})
	}
	if !slices.Contains(paths, "-") || !isTerminal(t.in) { // someone may be typing
		t.showProgress("reading")
	}
	return files, closeAll, errors.Join(problems...)
}

// writeFile replaces a file whole or not at all.
func writeFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		return errors.New("- cannot stand for a file to write here, as stdout holds the answer: give a file's name")
	}
	return textfile.Write(path, write)
}

// readFile reads one input file whole. It reads past the readers' limit, so that they refuse a huge file in their own words.
func (t *terminal) readFile(path string) ([]byte, error) {
	files, closeAll, err := t.open([]string{path})
	defer closeAll()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(files[0].Data, 8<<20))
	if err != nil {
		return nil, textfile.Error(path, err)
	}
	return data, nil
}

// saveCloud is --save: JSON for a name that ends in .json, else YAML.
// Ignored filters are left out of its nova.conf, which would not read back with them.
func saveCloud(path string, cloud *inventory.Cloud, ignored []string) error {
	cloud = new(*cloud)
	cloud.Conf = cloud.Conf.Without(ignored)
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return writeFile(path, cloud.WriteJSON)
	}
	return writeFile(path, cloud.WriteYAML)
}

// fileKind is what an output flag writes. It replaces only a file of that kind.
type fileKind struct {
	name    string
	matches func(io.Reader) bool
	ownFlag string // the flag whose input it may replace
}

// outputFile is the value of a flag that names a file to write.
type outputFile struct {
	pflag.Value
	kind fileKind
}

// bindOutputFile adds such a flag, which checkOutputs then checks.
func bindOutputFile(command *cobra.Command, path *string, name, usage string, kind fileKind) {
	command.Flags().StringVar(path, name, "", usage)
	flag := command.Flags().Lookup(name)
	flag.Value = outputFile{flag.Value, kind}
}

// startsWith recognises a file that novacalc wrote by its first bytes.
func startsWith(pattern string) func(io.Reader) bool {
	return func(file io.Reader) bool {
		head, _ := io.ReadAll(io.LimitReader(file, 16<<10)) // what cannot be read does not match
		return regexp.MustCompile(pattern).Match(head)
	}
}

// checkOutputs refuses, before any work is done, an output file that would destroy something.
func (t *terminal) checkOutputs(command *cobra.Command, args []string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		output, isOutput := flag.Value.(outputFile)
		if path := flag.Value.String(); isOutput && err == nil && path != "-" && path != "" {
			others := slices.Concat(args, flagValues(command, flag.Name, output.kind.ownFlag))
			err = t.checkOutput("--"+flag.Name, path, output.kind, others)
		}
	})
	return err
}

// flagValues are the values of the flags that name files, but for the ones left out.
func flagValues(command *cobra.Command, leftOut ...string) (values []string) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "FILE" || slices.Contains(leftOut, flag.Name) {
			return
		}
		if list, repeats := flag.Value.(pflag.SliceValue); repeats {
			values = append(values, list.GetSlice()...)
		} else {
			values = append(values, flag.Value.String())
		}
	})
	return values
}

var handWritten = regexp.MustCompile(`(?m)^\s*#|\s#\s|[\s{"]x-[\w-]*"?:`)

func (t *terminal) checkOutput(flag, path string, kind fileKind, others []string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil // a device or a pipe is written to, not replaced
	}
	for _, other := range others {
		if textfile.Same(path, other) || filepath.Clean(path) == filepath.Clean(other) {
			return fmt.Errorf("%s would replace the input %s: choose another name", flag, other)
		}
	}
	if err != nil {
		_, err := os.Stat(filepath.Dir(path))
		return textfile.CannotWrite(path, err)
	}
	if err := textfile.CheckWritable(path, info); err != nil {
		return textfile.CannotWrite(path, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return textfile.Error(path, err)
	}
	defer func() { _ = file.Close() }() // only read
	if info.Size() > 0 && !kind.matches(file) {
		return fmt.Errorf("%s would replace %s, which is not %s: choose another name, or remove that file first", flag, path, kind.name)
	}
	if head, _ := io.ReadAll(io.NewSectionReader(file, 0, 1<<20)); kind.ownFlag != "" && handWritten.Match(head) {
		t.warn(fmt.Sprintf("%s keeps none of the comments and x- keys of %s", flag, path))
	}
	return nil
}
