package cmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/novacalc/novacalc/internal/report"
)

// bothValues is a flag that the report has for a forecast, and size has too.
type bothValues struct {
	pflag.Value
	alsoSet func(string) error
}

func (v bothValues) Set(text string) error {
	if err := v.Value.Set(text); err != nil {
		return err
	}
	return v.alsoSet(text)
}

// bindSize gives the report every flag of size's question. It comes after the report's own.
func (o *reportOptions) bindSize(command *cobra.Command) {
	size := &cobra.Command{}
	o.size.bind(size)
	both := &cobra.Command{}
	new(question).bind(both)
	command.Flags().VisitAll(func(own *pflag.Flag) {
		if size.Flag(own.Name) == nil && both.Flag(own.Name) == nil && own.Name != "file" && own.Name != "title" {
			o.withoutWorkload = append(o.withoutWorkload, own.Name)
		}
	})
	size.Flags().VisitAll(func(flag *pflag.Flag) {
		if own := command.Flags().Lookup(flag.Name); own != nil {
			own.Value = bothValues{own.Value, func(text string) error { return size.Flags().Set(flag.Name, text) }}
		} else {
			command.Flags().AddFlag(flag)
			o.withWorkload = append(o.withWorkload, flag.Name)
		}
	})
	command.Flag("data-tb").Usage += "; with a WORKLOAD, this many in all"
}

// checkPageKind refuses a flag that the page asked for would ignore.
func (o *reportOptions) checkPageKind(args []string) error {
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(strings.ToLower(arg), ".html") }); i >= 0 {
		return fmt.Errorf("%s is no workload: give the page's name with --file", args[i])
	}
	unread := func(flag string) bool { return o.given(flag) && (flag != "only" || len(o.monthly) == 0) } // --monthly takes a workload too
	if i := slices.IndexFunc(o.withWorkload, unread); i >= 0 && len(args) == 0 {
		return fmt.Errorf("--%s is for sizing a workload: name one, as in `novacalc report -i quotes.yaml guests.yaml`", o.withWorkload[i])
	}
	if i := slices.IndexFunc(o.withoutWorkload, o.given); i >= 0 && len(args) > 0 {
		return fmt.Errorf("--%s is for the report on a cloud as it is: leave it out, or the workload", o.withoutWorkload[i])
	}
	return nil
}

// propose writes the case for the order that size finds.
func (o *reportOptions) propose(ctx context.Context, t *terminal, args []string) error {
	s, err := o.size.ask(ctx, t, &o.question, args)
	if err != nil {
		return err
	}
	header := o.header("Hardware proposal", args, []string{o.size.flavors.file}, o.size.rightsize.files)
	warnings := slices.Concat(o.cloud.warnings, s.result.Warnings)
	for _, part := range s.parts {
		if part.Answer != nil {
			warnings = append(warnings, part.Answer.Warnings...)
		}
	}
	if s.rounding != nil {
		warnings = append(warnings, s.rounding.Warnings...)
	}
	if s.comparison != nil {
		warnings = append(warnings, s.comparison.Warnings...)
	}
	warnings = withoutRepeats(warnings)
	t.wipeProgress()
	t.warn(warnings...)
	return o.write(t, func(w io.Writer) error { return report.WriteProposal(w, header, s.forReport(), warnings) })
}

func (s *sizing) forReport() report.Sizing {
	sizing := report.Sizing{Cloud: s.cloud, Options: s.options, Result: s.result, Parts: s.parts, Rounding: s.rounding, Rightsizing: s.comparison}
	if s.rightsized != nil {
		sizing.Rightsized = new(s.rightsized.forReport())
		sizing.Rightsized.Rounding = s.rightsized.rounding.OfRightsized()
	}
	return sizing
}
