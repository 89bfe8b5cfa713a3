package importer

import (
	"cmp"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/nova"
)

// addRelease goes by the newest microversion. Where two releases share it, a trait may show the later.
// Otherwise it takes the earlier, which allows fewer moves.
func (b *builder) addRelease() {
	minor := cmp.Or(b.ComputeAPI, b.files.ComputeAPI)
	if minor == 0 {
		b.WarnOfGap(!b.isLive() && len(b.deployed) > 0, "Nova's release is not known, so the newest is assumed", records.VersionList)
		return
	}
	release, last := nova.ReleasesOffering(minor)
	traitsKnown := false
	for _, p := range b.Providers {
		for _, trait := range p.Traits {
			release, traitsKnown = max(release, min(nova.FirstToReport(trait), last)), true
		}
	}
	b.doc.Release = release.String()
	// Every libvirt host of that release reports its sound models.
	ruledOut := traitsKnown && last == nova.FirstToReport("COMPUTE_SOUND_MODEL_AC97")
	if release < last && !ruledOut {
		b.Warnf("compute API 2.%d is that of both %s and %s; %[2]s is written as the release, so change it if the cloud runs %[3]s", minor, release, last)
	}
}
