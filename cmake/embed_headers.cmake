# Writes OUTPUT, a C++ file that holds the HEADERS under ROOT for NVRTC, with their hash for the cache key.
foreach(header IN LISTS HEADERS)
  file(READ ${ROOT}/${header} text)
  string(APPEND names "\"${header}\",\n")
  string(APPEND texts "R\"header(${text})header\",\n")
endforeach()
string(SHA256 hash "${names}${texts}")
file(WRITE ${OUTPUT} "#include \"gpu/nvrtc.hpp\"
const warpfold::gpu::embedded_headers& warpfold::gpu::device_headers() {
  static const auto& headers = *new embedded_headers{{${names}}, {${texts}}, \"${hash}\"};
  return headers;
}
")
