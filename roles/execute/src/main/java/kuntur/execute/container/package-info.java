/** Runs a job's command inside an image, with Apptainer, Docker or Podman. */
@NullMarked
package kuntur.execute.container;

import org.jspecify.annotations.NullMarked;
