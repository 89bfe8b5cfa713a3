// Package source turns what people save and type into clean text and numbers,
// and reports what is wrong with it by file and line.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// MiB is the unit of size limits.
const MiB = 1 << 20

// Encoding is how a file was saved.
type Encoding string

// The encodings that Read recognises.
const (
	UTF8        Encoding = "UTF-8"
	UTF8BOM     Encoding = "UTF-8 with a byte-order mark"
	UTF16       Encoding = "UTF-16"
	Windows1252 Encoding = "Windows-1252"
)

// Text is a file's content in UTF-8, with no byte-order mark and \n between lines.
type Text struct {
	Name    string
	Data    []byte
	SavedAs Encoding
}

// Read reads at most limit bytes and decodes them. Its error is a Problem.
func Read(name string, r io.Reader, limit int64) (Text, error) {
	data, err := ReadBytes(name, r, limit)
	if err != nil {
		return Text{}, err
	}
	return Decode(name, data)
}

// ReadBytes is Read for a file that need not be text.
func ReadBytes(name string, r io.Reader, limit int64) ([]byte, error) {
	at := Position{File: name}
	tooLarge := at.Problemf("the file is larger than the limit of %d MiB", limit/MiB)
	if r == nil {
		return nil, at.Problemf("there is nothing to read")
	}
	size := sizeOf(r)
	if size > limit {
		return nil, tooLarge
	}
	var data []byte
	var err error
	if r = io.LimitReader(r, limit+1); size > 0 {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(r)
		data = buffer.Bytes()
	} else {
		data, err = io.ReadAll(r)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err != nil:
		return nil, at.Problemf("cannot be read: %v", err)
	case int64(len(data)) > limit:
		return nil, tooLarge
	}
	return data, nil
}

// sizeOf is the size of a regular file, or 0.
func sizeOf(r io.Reader) int64 {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

// Decode is Read for bytes that are already in memory.
func Decode(name string, data []byte) (Text, error) {
	at := Position{File: name}
	if kind := binaryKind(data); kind != "" {
		return Text{}, at.Problemf("this is %s, not text", kind)
	}
	savedAs, decoder := sniff(data)
	if decoder != nil {
		var err error
		if data, err = decoder.NewDecoder().Bytes(data); err != nil {
			return Text{}, fmt.Errorf("%s: cannot be read as %s: %w", name, savedAs, err)
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return Text{}, at.Problemf("this is not text: it holds NUL bytes").WithFix("save it as UTF-8")
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return Text{Name: name, Data: data, SavedAs: savedAs}, nil
}

func binaryKind(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return "a gzip file"
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return "a zip file or a workbook"
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return "an old Office document"
	}
	return ""
}

// sniff gives a nil encoding for bytes that need no decoding.
func sniff(data []byte) (Encoding, encoding.Encoding) {
	zeroAt := func(i, j int) bool { return len(data) >= 4 && data[i] == 0 && data[j] == 0 }
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return UTF8BOM, unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")), zeroAt(1, 3):
		return UTF16, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), zeroAt(0, 2):
		return UTF16, unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		return Windows1252, charmap.Windows1252
	}
	return UTF8, nil
}
