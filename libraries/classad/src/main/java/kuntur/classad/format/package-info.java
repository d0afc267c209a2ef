/**
 * Serialization of ads. {@link kuntur.classad.format.AdReader} and {@link
 * kuntur.classad.format.AdWriter} stream files in HTCondor's formats, {@link
 * kuntur.classad.format.AttributeLines} handles the wire protocol's {@code Name = value} lines, and
 * {@link kuntur.classad.format.StoredForm} is a lossless encoding.
 *
 * <p>Readers and writers are not thread-safe.
 */
@NullMarked
package kuntur.classad.format;

import org.jspecify.annotations.NullMarked;
