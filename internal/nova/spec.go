// Package nova holds facts about Nova: what each release does, what extra specs and
// image properties ask for, what its libvirt driver reports, and its server statuses.
package nova

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Spec is what Nova reads of a guest's flavor and image.
type Spec struct {
	VCPUs, RAMMB int64
	DiskGB       int64 // of all the disks that Nova itself makes
	ExtraSpecs   map[string]string
	HasImage     bool // false: the question is about the flavor alone, with whatever image suits it
	Properties   map[string]string
	Release      Release
}

// HasTPM reports whether the flavor or the image asks for a virtual TPM.
func (s Spec) HasTPM() bool { return cmp.Or(s.both("hw:tpm_version")) != "" }

// HasAccelerators reports whether the flavor asks for Cyborg's devices.
func (s Spec) HasAccelerators() bool { return s.ExtraSpecs["accel:device_profile"] != "" }

// HasPersistentMemory reports whether the flavor asks for virtual persistent memory.
func (s Spec) HasPersistentMemory() bool { return s.ExtraSpecs["hw:pmem"] != "" }

// parser reads a Spec. It keeps the first error and goes on with zero values,
// so that its callers need not check each step.
type parser struct {
	Spec
	ignored []string
	err     error
}

func (p *parser) refuse(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// propertyFor gives an image's name for an extra spec: hw_pmu for hw:pmu.
func propertyFor(key string) string { return strings.Replace(key, ":", "_", 1) }

func (s Spec) both(key string) (ofFlavor, ofImage string) {
	return s.ExtraSpecs[key], s.Properties[propertyFor(key)]
}

func (p *parser) choice(key, value string, allowed []string) string {
	if value != "" && !slices.Contains(allowed, value) {
		p.refuse("%s is %q; use one of %s", key, value, strings.Join(allowed, ", "))
		return ""
	}
	return value
}

func (p *parser) flavorChoice(key string, allowed ...string) string {
	return p.choice(key, p.ExtraSpecs[key], allowed)
}

func (p *parser) choices(key string, allowed ...string) (ofFlavor, ofImage string) {
	ofFlavor, ofImage = p.both(key)
	return p.choice(key, ofFlavor, allowed), p.choice(propertyFor(key), ofImage, allowed)
}

// agreedChoice is a value that flavor or image may set, and both only alike.
func (p *parser) agreedChoice(key string, allowed ...string) string {
	ofFlavor, ofImage := p.choices(key, allowed...)
	if ofFlavor != "" && ofImage != "" && ofFlavor != ofImage {
		p.conflict(key)
	}
	return cmp.Or(ofFlavor, ofImage)
}

// agreedFlag is agreedChoice for yes or no.
func (p *parser) agreedFlag(key string) bool {
	ofFlavor, ofImage := p.both(key)
	if ofFlavor != "" && ofImage != "" && IsTrue(ofFlavor) != IsTrue(ofImage) {
		p.conflict(key)
	}
	return IsTrue(ofFlavor) || IsTrue(ofImage)
}

func (p *parser) conflict(key string) {
	ofFlavor, ofImage := p.both(key)
	p.refuse("%s=%s conflicts with the image's %s=%s; remove one of them", key, ofFlavor, propertyFor(key), ofImage)
}

// IsTrue is oslo's bool_from_string: what it does not know is no.
func IsTrue(text string) bool {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "1", "t", "true", "on", "y", "yes":
		return true
	}
	return false
}

func (p *parser) number(key, text string, least int64) int64 {
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || number < least {
		p.refuse("%s is %q; use a whole number from %d to %d", key, text, least, math.MaxInt32)
		return least
	}
	return number
}

// numbered lists the values of key.0, key.1, ... up to the first gap.
func numbered(values map[string]string, key string) []string {
	var list []string
	for {
		value, found := values[key+"."+strconv.Itoa(len(list))]
		if !found {
			return list
		}
		list = append(list, value)
	}
}
