package kuntur.bench.matching;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.format.AdReader;
import kuntur.config.Config;
import kuntur.submit.Submission;

/** The slots and jobs that {@code make-pool} writes. */
record MatchingWorkload(List<ClassAd> slots, List<ClassAd> jobs) {
  /**
   * Reads slot ads from the first of {@code files}, and jobs from the others, which are submit
   * files.
   */
  static MatchingWorkload readFiles(String[] files) throws IOException {
    return new MatchingWorkload(
        AdReader.readAll(Path.of(files[0])),
        Stream.of(files)
            .skip(1)
            .flatMap(file ->
                Submission.ofFile(file, Config.of(""), Map.of(), Path.of(""))
                    .expand(1)
                    .jobs()
                    .stream())
            .toList());
  }
}
