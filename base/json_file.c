#include "base/json_file.h"

#include "base/json_stream.h"

json_t *json_file_read(const char *path, const char *remedy, SmsimError *error)
{
    return json_stream_read(path, NULL, NULL, NULL, remedy, error);
}
