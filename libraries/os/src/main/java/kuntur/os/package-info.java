/**
 * Linux processes, signals, and access to users' files. Start reading at {@link
 * kuntur.os.ProcessManager} and {@link kuntur.os.Directory}.
 *
 * <p>Requires Linux 5.6 and glibc 2.34 or later, on x86-64 or Arm. This package does not depend on
 * jobs.
 */
@NullMarked
package kuntur.os;

import org.jspecify.annotations.NullMarked;
