/** A file of web_demo/assets. */
export async function fetchAsset(name: string): Promise<File> {
  const response = await fetch(`assets/${name}`);
  if (!response.ok) throw new Error(`the server answered HTTP ${response.status}`);
  return new File([await response.blob()], name);
}
