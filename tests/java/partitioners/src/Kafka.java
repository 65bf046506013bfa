import java.util.function.ToIntFunction;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;

/** Where Kafka's producer sends a key, after the stock serializer of its class. */
final class Kafka {
  static ToIntFunction<byte[]> producer(Columns columns, int n) {
    if (columns.types.get(0).equals("string")) {
      return key -> BuiltInPartitioner.partitionForKey(key, n);
    }
    return key -> BuiltInPartitioner.partitionForKey(serialize(columns.boxed(key)[0]), n);
  }

  @SuppressWarnings("unchecked")
  private static byte[] serialize(Object key) {
    return ((Serializer<Object>) Serdes.serdeFrom(key.getClass()).serializer()).serialize("topic", key);
  }
}
