import java.util.TimeZone;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** The bucket of a row in a Hive table. Its cells are cast from strings by Hive itself. */
final class Hive {
  /** This version reads a timestamp in the JVM's zone. */
  static ToIntFunction<byte[]> version1(Columns columns, int n, String zone) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    ObjectInspector[] types = inspectors(columns);
    var row = reader(columns, types);
    return key -> ObjectInspectorUtils.getBucketNumberOld(row.apply(key), types, n);
  }

  static ToIntFunction<byte[]> version2(Columns columns, int n) {
    ObjectInspector[] types = inspectors(columns);
    var row = reader(columns, types);
    return key -> ObjectInspectorUtils.getBucketNumber(row.apply(key), types, n);
  }

  private static ObjectInspector[] inspectors(Columns columns) {
    return columns.types.stream()
        .map(type -> TypeInfoFactory.getPrimitiveTypeInfo(type.equals("varchar") ? "varchar(65535)" : type))
        .map(PrimitiveObjectInspectorFactory::getPrimitiveWritableObjectInspector)
        .toArray(ObjectInspector[]::new);
  }

  private static Function<byte[], Object[]> reader(Columns columns, ObjectInspector[] types) {
    Converter[] casts = new Converter[types.length];
    for (int i = 0; i < types.length; i++) {
      casts[i] =
          ObjectInspectorConverters.getConverter(
              PrimitiveObjectInspectorFactory.writableStringObjectInspector, types[i]);
    }
    return key -> columns.read(key, (i, cell) -> casts[i].convert(cell));
  }
}
