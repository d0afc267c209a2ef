/**
 * Pilots as Kubernetes pods. Only this package uses fabric8, so a pool without a Kubernetes pilot
 * type never loads it.
 */
@NullMarked
package kuntur.pilots.kubernetes;

import org.jspecify.annotations.NullMarked;
