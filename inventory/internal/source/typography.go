package source

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Straighten undoes what a wiki or a word processor does to pasted text: curly
// quotes around a value, odd or invisible spaces, and a dash or minus sign in
// place of a hyphen. What stands inside quotes is kept, as is an apostrophe.
func Straighten(data []byte) []byte {
	if isASCII(data) {
		return data
	}
	clean := make([]byte, 0, len(data))
	for line := range bytes.Lines(data) {
		if isASCII(line) {
			clean = append(clean, line...)
		} else {
			clean = appendStraight(clean, line)
		}
	}
	return clean
}

func isASCII(data []byte) bool {
	const highBits = 0x8080808080808080
	for ; len(data) >= 8; data = data[8:] {
		if binary.LittleEndian.Uint64(data)&highBits != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

func appendStraight(clean, line []byte) []byte {
	previous := ' '
	indenting := true
	unclosed := "" // kinds of quote that the rest of the line does not close
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		line = line[size:]
		if quote := straightQuote(r); quote != 0 && strings.ContainsRune(" \t[{,:;=", previous) && !strings.ContainsRune(unclosed, r) {
			if inside, rest, closed := cutQuoted(line, r); closed {
				if r == '‘' { // the quotes of a JSON query inside it have been curled too
					inside = []byte(strings.NewReplacer("“", `"`, "”", `"`).Replace(string(inside)))
				}
				clean = append(append(append(clean, quote), inside...), quote)
				line, previous, indenting = rest, rune(quote), false
				continue
			}
			unclosed += string(r)
		}
		// A dash starts a list's entry or a number; within a name it is meant.
		if r == '–' && (indenting || previous == ' ' && len(line) > 0 && unicode.IsDigit(rune(line[0]))) {
			r = '-'
		}
		if r = plainRune(r); r >= 0 {
			clean, previous, indenting = utf8.AppendRune(clean, r), r, indenting && r == ' '
		}
	}
	return clean
}

// straightQuote is the ASCII form of a quotation mark, or 0.
func straightQuote(r rune) byte {
	switch r {
	case '"', '“', '”', '„':
		return '"'
	case '\'', '‘', '’':
		return '\''
	}
	return 0
}

// cutQuoted splits the text after an opening quote at the closing one.
func cutQuoted(text []byte, opening rune) (inside, rest []byte, closed bool) {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		next := i + size
		switch {
		case r == '\\' && opening == '"':
			next++
		case r == opening && opening < utf8.RuneSelf,
			opening >= utf8.RuneSelf && straightQuote(r) == straightQuote(opening) && endsValue(text[next:]):
			return text[:i], text[next:], true
		}
		i = next
	}
	return nil, nil, false
}

func endsValue(rest []byte) bool {
	r, _ := utf8.DecodeRune(rest)
	return len(rest) == 0 || unicode.IsSpace(r) || strings.ContainsRune("]},:;", r)
}

// plainRune is negative for a character that should go.
func plainRune(r rune) rune {
	switch {
	case r == '\u200b', r == '\ufeff', r == '\u00ad', r == '\u2060':
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	case r == '\u2212', r == '\u2011':
		return '-'
	}
	return r
}
