package golden

import "testing"

// checkPlainEstimates takes lines of ceph/plain. Either PG count is a fair reading of the autoscaler, so both must hold.
func checkPlainEstimates(t *testing.T, clusters []boughtCluster, median, mayExceed float64) {
	t.Helper()
	var grown, atAim againstCeph
	for _, b := range clusters {
		fullest := fullestOSD(b.layout(t, false))
		grown, atAim = append(grown, b.Fullest/fullest), append(atAim, b.FullestAtAim/fullest)
	}
	grown.check(t, "space with the PGs that the pool grows to", median, 1, mayExceed)
	atAim.check(t, "space with the PGs that the autoscaler aims at", median, 1, mayExceed)
}

// The recording is ceph/plain's seeds 1 to 57 and 2001 to 2040. The estimate was not fitted on it.
func TestRecordedCephPlainHardware(t *testing.T) {
	t.Parallel()
	checkPlainEstimates(t, boughtClusters(t, cephFile(t, "testdata/ceph", "plain.jsonl")), 0.9, 0.05)
}
