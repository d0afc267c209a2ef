/**
 * Converts the roles' records to and from the protobuf messages of the module {@code proto}. Start
 * reading at {@link kuntur.rpc.codec.MessageCodec}. The codecs of other packages' messages are
 * beside those messages.
 */
@NullMarked
package kuntur.rpc.codec;

import org.jspecify.annotations.NullMarked;
