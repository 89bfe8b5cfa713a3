package storage

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/novacalc/novacalc/calc/ceph/crush"
)

// PGCounts are pairs of an OSD's ID and its PGs.
type PGCounts [][2]int

// MarshalJSONTo writes an object in the order of the IDs, which a map would sort as text.
func (counts PGCounts) MarshalJSONTo(out *jsontext.Encoder) error {
	text := []byte{'{'}
	for _, pair := range counts {
		text = append(strconv.AppendInt(append(text, '"'), int64(pair[0]), 10), '"', ':')
		text = append(strconv.AppendInt(text, int64(pair[1]), 10), ',')
	}
	return out.WriteValue(closed(text, '}'))
}

// UpSets are the OSDs of each PG, with crush.None for a missing shard.
type UpSets [][]int

// MarshalJSONTo writes a missing shard as null. Reflection would take nearly as long as mapping the PGs.
func (sets UpSets) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginArray)
	var text []byte
	for i := 0; i < len(sets) && err == nil; i++ {
		text = append(text[:0], '[')
		for _, osd := range sets[i] {
			if osd == crush.None {
				text = append(text, "null,"...)
			} else {
				text = append(strconv.AppendInt(text, int64(osd), 10), ',')
			}
		}
		err = out.WriteValue(closed(text, ']'))
	}
	if err != nil {
		return err
	}
	return out.WriteToken(jsontext.EndArray)
}

func closed(text []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(text, []byte{','}), bracket)
}
