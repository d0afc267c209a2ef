package kuntur.submit;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.config.Diagnostic;

/** A submit file's jobs, each chained to its cluster ad, and the warnings about the file. */
public record Expansion(List<ClassAd> jobs, List<Diagnostic> warnings) {}
