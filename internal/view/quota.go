package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/render"
	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/scheduler"
)

func isDenial(limit string) bool {
	return limit == inventory.QuotaLimit || limit == scheduler.FlavorAccess
}

// raiseCommands raise quotas, which come project by project, to what is needed.
func raiseCommands(needs []inventory.QuotaNeed) (commands []string) {
	options := ""
	for i, need := range needs {
		option, isLegacy := map[string]string{
			inventory.QuotaInstances: "instances", inventory.QuotaCores: "cores", inventory.QuotaRAM: "ram", inventory.QuotaGroupMembers: "server-group-members",
		}[need.Resource]
		// One limit holds for all of a project's groups.
		isLarger := func(other inventory.QuotaNeed) bool {
			return other.Project == need.Project && other.Resource == need.Resource &&
				(other.Needed > need.Needed || other.Needed == need.Needed && other.Group < need.Group)
		}
		switch {
		case need.Group != "" && slices.ContainsFunc(needs, isLarger):
		case need.Unified || !isLegacy:
			commands = append(commands, raiseUnified(need))
		default:
			options += fmt.Sprintf("--%s %d ", option, need.Needed)
		}
		if options != "" && (i == len(needs)-1 || needs[i+1].Project != need.Project) {
			commands, options = append(commands, "openstack quota set "+options+render.ShellWord(need.Project)), ""
		}
	}
	return commands
}

func raiseUnified(need inventory.QuotaNeed) string {
	scope, name := "--service compute", inventory.UnifiedName(need.Resource)
	if need.Region != "" {
		scope += " --region " + render.ShellWord(need.Region)
	}
	project := render.ShellWord(need.Project)
	switch {
	case need.Source == inventory.UnregisteredLimit:
		return fmt.Sprintf("openstack registered limit create %s --default-limit %d %s", scope, need.Needed, name)
	case need.Resource == inventory.QuotaGroupMembers: // Nova reads no project's own
		return fmt.Sprintf(`openstack registered limit set --default-limit %d "$(openstack registered limit list %s --resource-name %s -f value -c ID)"`, need.Needed, scope, name)
	case need.Source == inventory.OwnLimit:
		return fmt.Sprintf(`openstack limit set --resource-limit %d "$(openstack limit list %s --project %s --resource-name %s -f value -c ID)" # signed in to the system`, need.Needed, scope, project, name)
	}
	return fmt.Sprintf("openstack limit create %s --project %s --resource-limit %d %s", scope, project, need.Needed, name)
}

func writeCommands(page *render.Page, commands []string, all bool) {
	shown, rest := shortened(commands, all, "command")
	for _, command := range shown {
		page.Verbatim("  " + render.Printable(command) + "\n")
	}
	rest(page)
}

func quotasInWords(needs []inventory.QuotaNeed) string {
	var parts []string
	for _, need := range needs {
		parts = append(parts, need.String())
	}
	return strings.Join(parts, "; ")
}

func accessCommand(guest *inventory.Spec) string {
	return fmt.Sprintf("openstack flavor set --project %s %s", render.ShellWord(guest.Project), render.ShellWord(guest.Flavor.Name))
}

// quotas names those that end the counts, and how to raise them for the first such flavor.
func (v fitView) quotas(page *render.Page) {
	limited := slices.DeleteFunc(slices.Clone(v.Flavors), func(f scheduler.FlavorRoom) bool { return f.OverQuota == nil })
	writeList(page, limited, v.All, "flavor", "Limited by quota", func(f scheduler.FlavorRoom) string {
		line := f.Name + ": " + quotasInWords(f.Quotas) + "."
		if f.WithoutQuota != nil {
			line += fmt.Sprintf(" Without the quota, the hosts would take %d.", *f.WithoutQuota)
		}
		return line
	})
	if len(limited) > 0 {
		page.Line("To allow one more %s:", ifElse(v.Sets == nil, limited[0].Name, "set"))
		writeCommands(page, raiseCommands(limited[0].Quotas), v.All)
	}
}

// quotas says what would let the API take the whole workload.
func (v *placeView) quotas(page *render.Page) {
	var commands []string
	given := map[string]bool{}
	for _, tally := range v.Requests {
		if len(tally.Guests) > 0 && tally.Guests[0].LimitedBy == scheduler.FlavorAccess {
			if command := accessCommand(&tally.Request.Spec); !given[command] {
				given[command], commands = true, append(commands, command)
			}
		}
	}
	if v.OverQuota == nil && commands == nil {
		return
	}
	page.Blank()
	if v.OverQuota != nil {
		page.Line("Without quotas, the hosts would take %d of the %d.", *v.WithoutQuota, len(v.Guests))
		commands = append(commands, raiseCommands(v.Quotas)...)
	}
	page.Line("To allow them:")
	writeCommands(page, commands, v.All)
}

// denial is the text for a boot that never reaches the scheduler.
func (v explainView) denial(page *render.Page) {
	page.Verdict(false, "Nova's API refuses %s to project %s.", v.Flavor, v.Guest.Project)
	page.Line("It never reaches the scheduler: %s.", *v.Reason)
	var commands []string
	if v.DeniedBy == scheduler.FlavorAccess {
		commands = []string{accessCommand(&v.Guest)}
	} else if v.OverQuota != nil {
		if commands = raiseCommands(v.Quotas); v.WithoutQuota != nil {
			page.Line("Without the quota, the hosts would take %d.", *v.WithoutQuota)
		}
	}
	page.Section("To allow it")
	writeCommands(page, commands, v.All)
	if v.Asked != nil {
		v.verdicts(page)
	}
}

// QuotaWarnings say which quotas must rise, for an answer that is about hardware. The others follow them.
func QuotaWarnings(needs []inventory.QuotaNeed, others []string) (warnings []string) {
	const most = 3
	var projects []string
	for len(needs) > 0 {
		end := 1
		for end < len(needs) && needs[end].Project == needs[0].Project {
			end++
		}
		if len(warnings) < most {
			warnings = append(warnings, fmt.Sprintf("this answer needs a quota raised, which no node does: %s; run `%s`",
				quotasInWords(needs[:end]), strings.Join(raiseCommands(needs[:end]), "` and `")))
		} else {
			projects = append(projects, needs[0].Project)
		}
		needs = needs[end:]
	}
	if projects != nil {
		warnings = append(warnings, "the quotas of more projects need raising: "+diag.Few(projects, firstNames))
	}
	return append(warnings, others...)
}
